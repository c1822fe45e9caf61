// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp::dev {

//! A device array with a page-locked copy on the host.
template <class T>
class mirrored : public array<T>
{
public:
    mirrored(device& device, std::size_t size)
        : array<T>(device, size), d_host(device.allocate_pinned(this->bytes() + 1))
    {
    }

    T* host() const { return static_cast<T*>(d_host.get()); }

    void upload(stream& stream, std::size_t count) const
    {
        stream.upload(this->data(), host(), count * sizeof(T));
    }

    void upload(stream& stream, const std::vector<T>& values) const
    {
        std::copy(values.begin(), values.end(), host());
        upload(stream, values.size());
    }

    void download(stream& stream, std::size_t count, std::size_t first = 0) const
    {
        stream.download(host() + first, this->data() + first, count * sizeof(T));
    }

    //! Downloads and waits.
    T* fetch(stream& stream, std::size_t count) const
    {
        download(stream, count);
        stream.synchronize();
        return host();
    }

private:
    memory d_host;
};

} // namespace gr::gpudsp::dev
