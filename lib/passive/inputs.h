// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A passive radar's two inputs, with the samples before each chunk.

#include "arguments.h"
#include "filter/delay_line.h"
#include "passive/correlator.h"
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp::passive {

//! The delays that a block spans, in samples.
struct delay_range {
    static constexpr int max_delay = 1 << 24;

    //! Throws std::invalid_argument if there are more than \p max_count.
    delay_range(int delay_min, int delay_max, int max_count)
    {
        first = require_range("delay_min", delay_min, -max_delay, max_delay);
        require_range(
            "delay_max", delay_max, first, std::min(first + max_count - 1, max_delay));
        count = delay_max - first + 1;
        lag = std::max(0, -first);
        reach = lag + std::max(0, delay_max);
    }

    int first, count;
    int lag;   //!< What makes negative delays causal.
    int reach; //!< The age of the oldest sample that is read.
};

class inputs
{
public:
    inputs(dev::device& device, const delay_range& delays)
        : d_lag(delays.lag),
          d_past{ { { device, delays.reach * sizeof(iq) },
                    { device, delays.reach * sizeof(iq) } } }
    {
    }

    //! Input \p port of \p chunk, delayed by the lag.
    signal_view lagged(const chunk& chunk, int port) const
    {
        const char* end = d_past[port].data() + d_past[port].size();
        return signal_view{ reinterpret_cast<const iq*>(end), chunk.input<iq>(port), 0 }
            .from(-d_lag);
    }

    //! Follows the work on each chunk.
    void advance(const chunk& chunk)
    {
        for (const int port : { 0, 1 })
            d_past[port].append(chunk.stream, chunk.in[port], chunk.items * sizeof(iq));
    }

    void clear()
    {
        for (delay_line& line : d_past)
            line.clear();
    }

private:
    const int d_lag;
    std::array<delay_line, 2> d_past;
};

} // namespace gr::gpudsp::passive
