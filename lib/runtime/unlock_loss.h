// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/radio_time.h"
#include <gnuradio/block.h>

namespace gr::gpudsp::runtime {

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
