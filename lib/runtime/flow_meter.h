// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/peer.h"
#include <cmath>

namespace gr::gpudsp::runtime {

/*!
 * Estimates how many items a buffer's readers take in `queue_time`.
 *
 * It is a moving average that starts from zero and never extrapolates, so a reader that
 * takes a bufferful and sleeps does not look fast. The average spans several queue times
 * because, at the start, readers also take whatever fills the buffers downstream. With a
 * shorter one, each queue in a chain would be as long as all later ones together.
 */
class flow_meter
{
public:
    static constexpr seconds queue_time{ 0.05 };
    static constexpr seconds averaging_time{ 0.4 };

    //! The estimate is kept within twice \p capacity, so that it falls promptly.
    explicit flow_meter(std::size_t capacity) : d_max(2.0 * static_cast<double>(capacity))
    {
    }

    //! \p items_read is the slowest reader's count, which unlock() resets to 0.
    std::size_t update(std::uint64_t items_read, clock::time_point now)
    {
        const auto taken = static_cast<double>(items_read - std::min(items_read, d_read));
        d_items = std::min(d_items * std::exp((d_time - now) / averaging_time) +
                               taken * (queue_time / averaging_time),
                           d_max);
        d_read = items_read;
        d_time = now;
        return static_cast<std::size_t>(d_items);
    }

    //! Starts from a rate that is known, in items per second. Measurement then takes
    //! over.
    void assume(double rate, clock::time_point now)
    {
        d_items = std::min(rate * queue_time.count(), d_max);
        d_time = now;
    }

private:
    const double d_max;
    double d_items = 0;
    std::uint64_t d_read = 0;
    clock::time_point d_time;
};

} // namespace gr::gpudsp::runtime
