// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace gr::gpudsp::dev {

/*!
 * A queue of work on a device, done in order.
 *
 * Calls only enqueue: the memory that they name must stay valid, and unchanged by the
 * host, until synchronize() returns. One thread uses a stream at a time.
 */
class stream
{
public:
    virtual ~stream() = default;

    virtual void upload(void* device_to, const void* host_from, std::size_t bytes) = 0;
    virtual void download(void* host_to, const void* device_from, std::size_t bytes) = 0;
    //! Within the device; the two ranges must not overlap.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    virtual void zero(void* to, std::size_t bytes) = 0;

    //! Marks the present end of the queue, for another stream's follow().
    virtual void mark() = 0;
    //! Holds later work back until \p other, of the same device, has reached its mark.
    virtual void follow(stream& other) = 0;

    virtual void synchronize() = 0;

    /*!
     * Enqueues CPU code, as a launch enqueues a kernel; for devices of the CPU back end.
     * Like a kernel's arguments, whatever changes between calls is captured by value.
     */
    template <class Task>
    void call(Task&& task)
    {
        if (is_immediate())
            task();
        else
            defer(std::forward<Task>(task));
    }

private:
    virtual bool is_immediate() const { return true; }
    virtual void defer(std::function<void()>&& task) { task(); }
};

} // namespace gr::gpudsp::dev
