// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

namespace gr::gpudsp::runtime {

//! A small value that one thread writes while another reads it.
template <class T>
class setting
{
public:
    T get() const
    {
        const std::lock_guard lock(d_mutex);
        return d_value;
    }

    //! Returns the previous value.
    T set(const T& value)
    {
        const std::lock_guard lock(d_mutex);
        return std::exchange(d_value, value);
    }

private:
    mutable std::mutex d_mutex;
    T d_value{};
};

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
    //! Builds a T, which replaces whatever the worker has not taken yet.
    template <class... Arguments>
    void post(Arguments&&... arguments)
    {
        auto next = std::make_unique<T>(std::forward<Arguments>(arguments)...);
        const std::lock_guard lock(d_mutex);
        d_slot.swap(next);
        d_waiting = true;
    }

    // The rest is for the worker.

    //! If something waits, calls \p adopt with it and then puts it into effect.
    bool refresh(const std::function<void(T&)>& adopt = [](T&) {})
    {
        if (!d_waiting)
            return false;
        const std::lock_guard lock(d_mutex);
        adopt(*d_slot);
        d_current.swap(d_slot);
        d_waiting = false;
        return true;
    }

    T& operator*() const { return *d_current; }
    T* operator->() const { return d_current.get(); }

private:
    std::mutex d_mutex;
    std::unique_ptr<T> d_current, d_slot;
    std::atomic<bool> d_waiting{ false };
};

} // namespace gr::gpudsp::runtime
