// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/cfar_block.h>

namespace gr::gpudsp {

/*!
 * \brief A constant-false-alarm-rate detector along a stream of powers.
 *
 * Output n is the result for input `n - (train + guard)`, and 0 before that; tags move
 * with it. The groups are the cells before and those after. At the stream's start the
 * window shrinks, as it does for the last inputs, whose results go only in a message.
 */
class GPUDSP_API cfar_1d : public cfar_block
{
public:
    using cfar_block::cfar_block;
    using sptr = std::shared_ptr<cfar_1d>;

    /*!
     * \param train training cells on each side
     * \param guard cells skipped on each side, next to the cell under test
     * \param rule the method and the threshold
     */
    static sptr make(int train,
                     int guard,
                     const cfar_rule& rule = {},
                     const std::string& device = "auto");
};

} // namespace gr::gpudsp
