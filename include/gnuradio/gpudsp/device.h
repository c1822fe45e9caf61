// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Devices, their streams and their memory: a small common layer over CUDA and the CPU.

#include <gnuradio/gpudsp/api.h>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

struct CUstream_st; // What a cudaStream_t points to.

namespace gr::gpudsp::dev {

/*!
 * \brief An in-order queue of work on a device, like a CUDA stream.
 *
 * Calls only enqueue. The memory that they name must stay valid, and unchanged by the
 * host, until synchronize() returns. Only one thread may use a stream at a time.
 */
class GPUDSP_API stream
{
public:
    virtual ~stream() = default;

    //! The cudaStream_t to launch kernels on, or null if the device runs CPU code.
    virtual CUstream_st* cuda() const { return nullptr; }

    /*!
     * Enqueues CPU code, on a stream whose cuda() is null. The task may run later, so it
     * must capture by value whatever changes between calls, as a kernel's arguments do.
     */
    template <class Task>
    void call(Task&& task)
    {
        if (is_immediate())
            task();
        else
            defer(std::forward<Task>(task));
    }

    virtual void upload(void* device_to, const void* host_from, std::size_t bytes)
    {
        copy(device_to, host_from, bytes);
    }
    virtual void download(void* host_to, const void* device_from, std::size_t bytes)
    {
        copy(host_to, device_from, bytes);
    }
    //! Copies within the device. The two ranges must not overlap.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    virtual void zero(void* to, std::size_t bytes) = 0;

    //! Records an event at the present end of the queue, for another stream's follow().
    virtual void mark() = 0;
    //! Makes later work wait for the event of \p other, a stream of the same device.
    virtual void follow(stream& other) = 0;

    virtual void synchronize() = 0;

private:
    virtual bool is_immediate() const { return true; }
    virtual void defer(std::function<void()>&& task) { task(); }
};

//! Owns an allocation or a registration, and releases it without throwing.
using memory = std::unique_ptr<void, std::function<void(void*)>>;

//! Which kind of code computes on a device's memory.
enum class backend { cpu, cuda };

//! What kind of memory a pointer refers to, as one device sees it.
enum class residence { pageable, pinned, device, other_device };

/*!
 * \brief Somewhere to compute: the CPU or a GPU.
 *
 * There is one object per device, which lives as long as the process, so devices compare
 * by address. Every member is thread-safe, and failures throw std::runtime_error.
 */
class GPUDSP_API device
{
public:
    virtual ~device() = default;

    //! "cpu" or "cuda:N".
    virtual std::string name() const = 0;
    virtual backend code() const = 0;
    //! Whether the device's memory is the host's, so that nothing needs to be copied.
    virtual bool is_host() const { return false; }

    //! Makes this the calling thread's current device, as cudaSetDevice() does.
    virtual void activate() {}

    virtual std::unique_ptr<stream> make_stream() = 0;

    //! Uninitialised device memory, aligned to 64 bytes or more.
    virtual memory allocate(std::size_t bytes) = 0;
    //! Page-locked host memory, which streams copy asynchronously.
    virtual memory allocate_pinned(std::size_t bytes) = 0;
    //! Page-locks existing host memory for all devices of this kind. Empty if refused.
    virtual memory pin(void* host, std::size_t bytes) = 0;

    virtual residence locate(const void* pointer) = 0;
    virtual std::size_t free_memory() = 0;

    /*!
     * Waits for work that another library has queued: on \p foreign_stream, a handle as
     * the CUDA array interface gives it, or on the whole device if that is 0.
     */
    virtual void wait_for(std::uintptr_t /*foreign_stream*/) {}
};

/*!
 * Returns the device for a user's `device` argument: "auto", "cpu", "cuda" or "cuda:N".
 *
 * "auto" follows the preference `[gpudsp] device`, else takes a usable GPU, else the CPU.
 * Throws std::invalid_argument for any other name, and std::runtime_error for a GPU that
 * is asked for by name and cannot be used.
 */
GPUDSP_API device& select(const std::string& name);

//! Throws, stating both sizes, unless \p bytes of the device's memory are free.
GPUDSP_API void
require_memory(device& device, std::size_t bytes, const std::string& purpose);

//! An array in a device's memory.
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
        result.clear(device);
        return result;
    }

    //! Sets every byte to zero, complete on return. \p device must be the array's own.
    void clear(device& device) const
    {
        const auto queue = device.make_stream();
        queue->zero(data(), bytes());
        queue->synchronize();
    }

    T* data() const { return static_cast<T*>(d_memory.get()); }
    std::size_t size() const { return d_size; }
    std::size_t bytes() const { return d_size * sizeof(T); }

private:
    memory d_memory;
    std::size_t d_size = 0;
};

} // namespace gr::gpudsp::dev
