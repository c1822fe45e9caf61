// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <mutex>

namespace gr::gpudsp::runtime {

//! A small value that a setter's thread writes while the block's thread reads it.
template <class T>
class setting
{
public:
    T get() const
    {
        const std::lock_guard lock(d_mutex);
        return d_value;
    }

    void set(const T& value)
    {
        const std::lock_guard lock(d_mutex);
        d_value = value;
    }

private:
    mutable std::mutex d_mutex;
    T d_value{};
};

} // namespace gr::gpudsp::runtime
