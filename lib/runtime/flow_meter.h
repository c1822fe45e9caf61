// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/peer.h"
#include <cmath>

namespace gr::gpudsp::runtime {

//! How much may queue between a stock block and ours, so that a radio rides out a stall.
constexpr seconds input_queue_time{ 0.05 };
//! How much may queue after one of our blocks: two batches at the default `max_latency`.
constexpr seconds output_queue_time{ 0.02 };

/*!
 * Estimates how many items a buffer's readers take in a queue time.
 *
 * It is a moving average that starts from zero and never extrapolates, so a reader that
 * takes a bufferful and sleeps does not look fast. The average spans several queue times
 * because, at the start, readers also take whatever fills the buffers downstream. With a
 * shorter one, each queue in a chain would be as long as all later ones together.
 */
class flow_meter
{
public:
    //! The estimate is kept within twice \p capacity, so that it falls promptly.
    flow_meter(seconds queue_time, std::size_t capacity)
        : d_queue_time(queue_time), d_max(2.0 * static_cast<double>(capacity))
    {
    }

    //! \p items_read is the slowest reader's count.
    std::size_t update(std::uint64_t items_read, clock::time_point now)
    {
        constexpr double queue_times_averaged = 8;
        const auto taken = static_cast<double>(items_read - std::min(items_read, d_read));
        const double decay =
            std::exp((d_time - now) / (queue_times_averaged * d_queue_time));
        d_items = std::min(d_items * decay + taken / queue_times_averaged, d_max);
        d_read = items_read;
        d_time = now;
        return static_cast<std::size_t>(d_items);
    }

    //! Starts from a known rate, in items per second. Measurement then takes over.
    void assume(double rate, clock::time_point now)
    {
        d_items = std::min(rate * d_queue_time.count(), d_max);
        d_time = now;
    }

private:
    seconds d_queue_time;
    double d_max;
    double d_items = 0;
    std::uint64_t d_read = 0;
    clock::time_point d_time;
};

} // namespace gr::gpudsp::runtime
