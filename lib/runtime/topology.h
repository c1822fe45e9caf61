// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What can be learned about a flowgraph by following the links of its buffers. They are
// final once every block's start() has returned, and until every block has stopped.

#include "runtime/peer.h"
#include <gnuradio/buffer.h>
#include <map>

namespace gr::gpudsp::runtime {

//! Blocks, each with the rate of its input relative to where the search began.
using block_rates = std::map<gr::block*, double>;

//! The readers of \p buffer, and all blocks after them.
block_rates downstream_of(gr::buffer& buffer);

//! Whether no stock block before \p buffer changes the rate, which spoils `rx_rate`.
bool has_valid_rate_tags(gr::buffer& buffer);

//! The device_block that this thread runs, if any.
inline thread_local gr::block* thread_block = nullptr;

//! Whether that block's stream comes from a source that loses samples if it has to wait.
bool is_thread_fed_live();

//! Asks each USRP Source before \p block for a fresh rx_time tag. False if there is none.
bool request_time_tag(gr::block& block);

//! The kinds of stream that meet a buffer's own in blocks with several inputs.
struct joins {
    bool related = false; //!< One that has a common source with it, and so can lag it.
    bool unrelated = false;
};
joins joins_after(gr::buffer& buffer);

//! What a block's place in the flowgraph means for its batches.
struct surroundings {
    //! \p batch is the number of input items that the block would like to gather.
    surroundings(gr::block& block, std::size_t batch);

    std::vector<const peer*> upstream_peers;

    //! Some block downstream has several inputs.
    bool feeds_join = false;

    /*!
     * A branch leaves the stream before this block and joins it afterwards, and none of
     * its buffers holds a batch. It would stall the source while this block waited.
     */
    bool has_small_bypass = false;

    //! For the other such branches, their first buffer that does hold a batch.
    std::vector<gr::buffer*> bypass_buffers;
};

} // namespace gr::gpudsp::runtime
