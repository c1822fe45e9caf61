// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/stream.h"
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace gr::gpudsp::dev {

//! Owns an allocation or a registration, and gives it back without throwing.
using memory = std::unique_ptr<void, std::function<void(void*)>>;

//! Which code computes on a device's memory.
enum class backend { cpu, cuda };

//! Where a pointer leads, as one device sees it.
enum class residence { pageable, pinned, device, other_device };

/*!
 * Somewhere to compute: the CPU, a GPU or a test device.
 *
 * There is one object for each, which lives as long as the process, so devices compare
 * by address. Every member is thread-safe, and failures throw std::runtime_error.
 */
class device
{
public:
    virtual ~device() = default;

    //! "cpu", "cuda:N" or "test:N".
    virtual std::string name() const = 0;
    virtual backend code() const = 0;
    //! Whether operations work on host memory in place, so that nothing is copied.
    virtual bool is_host() const { return false; }

    //! A thread calls this before it enqueues work.
    virtual void activate() {}

    virtual std::unique_ptr<stream> make_stream() = 0;

    //! Uninitialised device memory, aligned to 64 bytes or more.
    virtual memory allocate(std::size_t bytes) = 0;
    //! Host memory that streams copy from and to without waiting.
    virtual memory allocate_pinned(std::size_t bytes) = 0;
    //! Pins existing host memory for all devices of this kind; empty if that is refused.
    virtual memory pin(void* host, std::size_t bytes) = 0;

    virtual residence locate(const void* pointer) = 0;
    virtual std::size_t free_memory() = 0;

    /*!
     * Waits for work that another library queued: on \p foreign_stream, a handle as the
     * CUDA array interface gives it, or on the whole device if that is 0.
     */
    virtual void wait_for(std::uintptr_t /*foreign_stream*/) {}
};

//! Throws, stating both sizes, unless \p bytes of the device's memory are free.
void require_memory(device& device, std::size_t bytes, const std::string& purpose);

} // namespace gr::gpudsp::dev
