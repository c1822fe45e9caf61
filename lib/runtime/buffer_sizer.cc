// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/buffer_sizer.h"
#include <algorithm>

namespace gr::gpudsp::runtime {

std::size_t buffer_sizer::before_allocation(gr::block& block,
                                            int outputs,
                                            const stream_format& format,
                                            batch_limits limits)
{
    d_caps.resize(static_cast<std::size_t>(outputs));
    for (int port = 0; port < outputs; ++port) {
        block.expand_minmax_buffer(port);
        cap& known = d_caps[port];
        if (block.max_output_buffer(port) != known.by_scheduler)
            known.by_user = block.max_output_buffer(port);
        const std::size_t maximum = user_cap(port);
        if (maximum > 0 && (limits.max_output == 0 || maximum < limits.max_output))
            limits.max_output = maximum;
    }

    // A stock filter's history would make the buffer this large, and a branch that
    // bypasses the filter and waits out its delay depends on that.
    const std::size_t batch = batch_items(format, limits);
    const std::size_t half_buffer =
        limits.max_output > 0 ? batch : std::max(batch, format.step + format.memory);
    // A buffer holds one item less than its size, which frames cannot do without.
    const long multiple =
        static_cast<long>(format.outputs_for(half_buffer)) + format.takes_tail;
    block.set_output_multiple(static_cast<int>(multiple));

    for (int port = 0; port < outputs; ++port) {
        cap& known = d_caps[port];
        known.by_scheduler =
            known.by_user > 0 ? std::max(known.by_user, 2 * multiple) : -1;
        block.set_max_output_buffer(port, known.by_scheduler);
    }
    return batch;
}

void buffer_sizer::after_allocation(gr::block& block)
{
    block.set_output_multiple(1);
    for (std::size_t port = 0; port < d_caps.size(); ++port)
        d_caps[port].by_scheduler = block.max_output_buffer(port);
}

std::size_t buffer_sizer::user_cap(std::size_t port) const
{
    return port < d_caps.size() ? std::max(d_caps[port].by_user, 0L) : 0;
}

} // namespace gr::gpudsp::runtime
