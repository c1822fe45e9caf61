// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "integers.h"
#include "runtime/flow_meter.h"

namespace gr::gpudsp::runtime {

struct batch_limits {
    bool on_host = false;       //!< The CPU wants batches that stay in its cache.
    double expected_rate = 0;   //!< Input items per second; 0 if unknown.
    double max_latency = 0;     //!< In seconds.
    std::size_t max_output = 0; //!< The user's Max Output Buffer; 0 if none.
};

//! The input items that a call should have to be efficient: whole steps, at least one.
inline std::size_t batch_items(const stream_format& format, const batch_limits& limits)
{
    const std::size_t bytes = limits.on_host ? 256 << 10 : 8 << 20;
    std::size_t items = std::max(format.items_in(bytes), format.efficient_items);
    if (limits.expected_rate > 0) {
        const double arriving =
            limits.expected_rate * std::max(input_queue_time.count(), limits.max_latency);
        items = static_cast<std::size_t>(std::min(static_cast<double>(items), arriving));
    }
    if (limits.max_output > 0)
        items = std::min(items, format.inputs_for(limits.max_output / 2));
    return format.whole_steps(items);
}

/*!
 * Makes GNU Radio allocate buffers that hold two batches on both sides of a block.
 *
 * It sizes them by the block's output multiple. So that is a batch while they are
 * allocated, and 1 afterwards: if it stayed large, the end of the stream would be lost.
 */
class buffer_sizer
{
public:
    //! For check_topology(), which comes before the allocation.
    void before_allocation(gr::block& block, int outputs, batch_limits limits)
    {
        d_caps.resize(static_cast<std::size_t>(outputs));
        for (int port = 0; port < outputs; ++port) {
            block.expand_minmax_buffer(port);
            cap& known = d_caps[port];
            if (block.max_output_buffer(port) != known.by_scheduler)
                known.by_user = block.max_output_buffer(port);
            const std::size_t items = user_cap(port);
            if (items > 0 && (limits.max_output == 0 || items < limits.max_output))
                limits.max_output = items;
        }

        // A stock filter's history would make the buffer this large, and a branch that
        // bypasses the filter and waits out its delay depends on that.
        peer& self = *peer::of(block);
        const stream_format& format = self.op.format();
        d_batch = batch_items(format, limits);
        const std::size_t memory = limits.max_output > 0 ? 0 : format.memory;
        const std::size_t half_buffer = std::max(d_batch, format.step + memory);
        self.min_call = format.step + divide_up(memory, 2); // A queue holds two calls.
        self.input_buffer_items = 2 * (half_buffer + format.history + 1);

        // A buffer holds one item less than its size, and frames need two whole ones.
        const long multiple =
            static_cast<long>(format.outputs_for(half_buffer)) + format.takes_tail;
        block.set_output_multiple(static_cast<int>(multiple));
        for (int port = 0; port < outputs; ++port) {
            cap& known = d_caps[port];
            known.by_scheduler =
                known.by_user > 0 ? std::max(known.by_user, 2 * multiple) : -1;
            block.set_max_output_buffer(port, known.by_scheduler);
        }
    }

    //! For start().
    void after_allocation(gr::block& block)
    {
        block.set_output_multiple(1);
        for (std::size_t port = 0; port < d_caps.size(); ++port)
            d_caps[port].by_scheduler = block.max_output_buffer(port);
    }

    std::size_t batch() const { return d_batch; }
    //! The user's Max Output Buffer on a port; 0 if there is none.
    std::size_t user_cap(std::size_t port) const
    {
        return port < d_caps.size() ? std::max(d_caps[port].by_user, 0L) : 0;
    }

private:
    // GNU Radio overwrites a port's Max Output Buffer with the size that it allocated,
    // which would be taken for the user's setting in the next run.
    struct cap {
        long by_user = -1;
        long by_scheduler = -1;
    };
    std::vector<cap> d_caps;
    std::size_t d_batch = 0;
};

} // namespace gr::gpudsp::runtime
