// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// How large a batch is, and how long a block waits for one. No scheduler in here.

#include "runtime/operation.h"
#include <chrono>
#include <cstdint>
#include <optional>

namespace gr::gpudsp::runtime {

using clock = std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;

struct batch_limits {
    bool on_host = false;       //!< The CPU wants batches that stay in its cache.
    double expected_rate = 0;   //!< Input items a second; 0 if unknown.
    double max_latency = 0;     //!< Seconds.
    std::size_t max_output = 0; //!< The user's cap on an output buffer; 0 if none.
};

//! Input items in a batch: whole steps, and at least one.
std::size_t batch_items(const stream_format& format, const batch_limits& limits);

//! Runs from the first item that is pending until a call takes all there is.
class batch_deadline
{
public:
    /*!
     * The time left, in the scheduler's whole milliseconds, rounded down so that the
     * wait never exceeds \p max_latency. Starts the deadline if it is not running.
     */
    std::chrono::milliseconds time_left(clock::time_point now, seconds max_latency);

    void clear() { d_first_pending.reset(); }

private:
    std::optional<clock::time_point> d_first_pending;
};

//! Finds out that a buffer takes more than a second to pass through.
class slow_buffer_watch
{
public:
    //! True when less than \p capacity has been read in a full second, but only once.
    bool
    proves_slow(std::uint64_t items_read, std::size_t capacity, clock::time_point now);

    void restart() { d_since.reset(); }

private:
    std::optional<clock::time_point> d_since;
    std::uint64_t d_read_then = 0;
    bool d_reported = false;
};

} // namespace gr::gpudsp::runtime
