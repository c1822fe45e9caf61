// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>
#include <map>
#include <mutex>

namespace gr::gpudsp::runtime {

/*!
 * The GPU's side of a host buffer: the buffer's registration as pinned memory, and a
 * buffer of the same layout in device memory, for blocks that share a GPU.
 *
 * The host buffer is mapped twice in a row, so that any run of items is contiguous. In
 * device memory the second half is a real copy, which the writer keeps up to date.
 */
class device_buffer
{
public:
    //! \p bytes is the size of one mapping.
    device_buffer(char* host, std::size_t bytes) : d_host(host), d_bytes(bytes) {}

    //! Pins the host buffer, unless that was tried before. Returns whether it is pinned.
    bool pin(dev::device& device)
    {
        const std::lock_guard lock(d_mutex);
        const auto [entry, is_first] = d_registrations.try_emplace(device.code());
        if (is_first)
            entry->second = device.pin(d_host, 2 * d_bytes);
        return entry->second != nullptr;
    }

    //! For the writer's start(): makes the device memory all zeros, as history must be.
    void reset(dev::device& device)
    {
        if (!d_memory.data())
            d_memory = { device, 2 * d_bytes };
        d_memory.clear(device);
    }

    //! The device address that corresponds to \p host, a pointer into the host buffer.
    char* address_of(const void* host) const
    {
        return d_memory.data() + (static_cast<const char*>(host) - d_host);
    }

    //! Copies \p bytes at \p written to the same place in the other half.
    void mirror(dev::stream& stream, const char* written, std::size_t bytes) const
    {
        char* first_half = d_memory.data();
        char* second_half = first_half + d_bytes;
        const auto unwrapped =
            std::min(bytes, static_cast<std::size_t>(second_half - written));
        if (unwrapped > 0)
            stream.copy(second_half + (written - first_half), written, unwrapped);
        if (bytes > unwrapped)
            stream.copy(first_half, second_half, bytes - unwrapped);
    }

private:
    char* const d_host;
    const std::size_t d_bytes;
    std::mutex d_mutex;
    std::map<dev::backend, dev::memory> d_registrations;
    dev::array<char> d_memory;
};

} // namespace gr::gpudsp::runtime
