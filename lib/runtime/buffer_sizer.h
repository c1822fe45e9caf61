// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/peer.h"

namespace gr::gpudsp::runtime {

struct batch_limits {
    bool on_host = false;       //!< The CPU wants batches that stay in its cache.
    double expected_rate = 0;   //!< Input items per second; 0 if unknown.
    double max_latency = 0;     //!< In seconds.
    std::size_t max_output = 0; //!< The user's Max Output Buffer; 0 if none.
};

//! The input items that a call should have to be efficient: whole steps, at least one.
std::size_t batch_items(const stream_format& format, const batch_limits& limits);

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
    void before_allocation(gr::block& block, int outputs, batch_limits limits);
    //! For start().
    void after_allocation(gr::block& block);

    std::size_t batch() const { return d_batch; }
    //! The user's Max Output Buffer on a port; 0 if there is none.
    std::size_t user_cap(std::size_t port) const;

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
