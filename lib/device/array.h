// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/device.h"
#include <algorithm>
#include <cstring>
#include <vector>

namespace gr::gpudsp::dev {

//! Elements in a device's memory.
template <class T>
class array
{
public:
    array() = default;

    //! Uninitialised.
    array(device& device, std::size_t size)
        : d_memory(device.allocate(std::max<std::size_t>(size, 1) * sizeof(T))),
          d_size(size)
    {
    }

    //! A copy of \p values, complete on return.
    array(device& device, const std::vector<T>& values) : array(device, values.size())
    {
        const auto queue = device.make_stream();
        queue->upload(data(), values.data(), bytes());
        queue->synchronize();
    }

    //! Zeros, complete on return.
    static array zeros(device& device, std::size_t size)
    {
        array result(device, size);
        const auto queue = device.make_stream();
        queue->zero(result.data(), result.bytes());
        queue->synchronize();
        return result;
    }

    T* data() const { return static_cast<T*>(d_memory.get()); }
    std::size_t size() const { return d_size; }
    std::size_t bytes() const { return d_size * sizeof(T); }

private:
    memory d_memory;
    std::size_t d_size = 0;
};

} // namespace gr::gpudsp::dev
