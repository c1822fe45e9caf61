// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>
#include <array>

namespace gr::gpudsp {

//! The latest bytes of a stream, oldest first, in device memory. It starts as zeros.
class delay_line
{
public:
    delay_line(dev::device& device, std::size_t bytes)
        : d_device(&device),
          d_copies{ dev::array<char>::zeros(device, bytes),
                    dev::array<char>(device, bytes) }
    {
    }

    const char* data() const { return d_copies[0].data(); }
    std::size_t size() const { return d_copies[0].size(); }

    // These two are complete on return.
    void clear() { d_copies[0].clear(*d_device); }
    void take_over(const delay_line& other)
    {
        const auto stream = d_device->make_stream();
        append(*stream, other.data(), other.size());
        stream->synchronize();
    }

    //! Advances by \p bytes. The previous data() stays valid until the next call.
    void append(dev::stream& stream, const void* newer, std::size_t bytes)
    {
        const std::size_t fresh = std::min(bytes, size());
        const std::size_t kept = size() - fresh;
        if (fresh == 0)
            return;
        char* next = d_copies[1].data();
        if (kept > 0)
            stream.copy(next, data() + fresh, kept);
        stream.copy(next + kept, static_cast<const char*>(newer) + bytes - fresh, fresh);
        std::swap(d_copies[0], d_copies[1]);
    }

private:
    dev::device* d_device;
    std::array<dev::array<char>, 2> d_copies; // A copy must not overlap itself.
};

} // namespace gr::gpudsp
