// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/radio_tags.h"
#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpudsp::runtime {

/*!
 * The items written to a stopped block's input, read or not. unlock() drops the unread
 * ones and counts from zero again, so only this number is the same for all readers of a
 * port. It must be asked before the buffers are emptied, which is after check_topology().
 */
inline std::uint64_t items_offered(const gr::block& block)
{
    const auto detail = block.detail();
    return detail && detail->ninputs() > 0 && detail->input(0)
               ? detail->input(0)->buffer()->nitems_written()
               : 0;
}

//! What unlock() drops between a source and a block, in the block's input items.
struct unlock_loss {
    //! Reads the stopped flowgraph's buffers, so it must come before they are emptied.
    static unlock_loss before(gr::block& block);

    double items = 0; //!< Queued on the way. Fractional behind a decimator.
    //! Stock blocks lose their history too, and then run this far ahead of their tags.
    double history = 0;
    bool is_certain = true; //!< False if joined streams lose different amounts.

    struct time_tag {
        double offset; //!< From the first dropped item.
        radio_time time;
    };
    std::vector<time_tag> times; //!< The dropped items' rx_time tags, in order.
};

} // namespace gr::gpudsp::runtime
