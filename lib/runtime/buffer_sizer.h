// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/batching.h"
#include <gnuradio/block.h>
#include <vector>

namespace gr::gpudsp::runtime {

/*!
 * Gets a block buffers that hold two batches.
 *
 * GNU Radio sizes the buffers on both sides of a block by its output multiple. So that
 * is a batch while they are allocated, and 1 again afterwards: left large, it would cost
 * the end of the stream.
 */
class buffer_sizer
{
public:
    //! From check_topology(). Returns the batch in input items.
    std::size_t before_allocation(gr::block& block,
                                  int outputs,
                                  const stream_format& format,
                                  batch_limits limits);

    //! From start().
    void after_allocation(gr::block& block);

    //! The user's Max Output Buffer on a port; 0 if there is none.
    std::size_t user_cap(std::size_t port) const;

private:
    // GNU Radio overwrites a port's Max Output Buffer with the size that it allocated,
    // which would pass for the user's wish in the next run.
    struct cap {
        long by_user = -1;
        long by_scheduler = -1;
    };
    std::vector<cap> d_caps;
};

} // namespace gr::gpudsp::runtime
