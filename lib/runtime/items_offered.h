// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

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

} // namespace gr::gpudsp::runtime
