// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace gr::gpudsp::runtime {

/*!
 * Passes new settings from a setter's thread to the thread that computes.
 *
 * The setter does the slow work of building them, and the worker only swaps a pointer,
 * so neither waits for the other. What was replaced stays here until the next post():
 * the worker does not free GPU memory either.
 */
template <class T>
class handover
{
public:
    //! Replaces whatever the worker has not taken yet.
    void post(std::unique_ptr<T> next)
    {
        const std::lock_guard lock(d_mutex);
        d_slot.swap(next);
        d_waiting = true;
    }

    //! If something waits, calls \p adopt with it and makes it \p current.
    template <class Adopt>
    bool take(std::unique_ptr<T>& current, Adopt adopt)
    {
        if (!d_waiting)
            return false;
        const std::lock_guard lock(d_mutex);
        adopt(*d_slot);
        current.swap(d_slot);
        d_waiting = false;
        return true;
    }

    bool take(std::unique_ptr<T>& current)
    {
        return take(current, [](T&) {});
    }

private:
    std::mutex d_mutex;
    std::unique_ptr<T> d_slot;
    std::atomic<bool> d_waiting{ false };
};

} // namespace gr::gpudsp::runtime
