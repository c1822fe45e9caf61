// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Checks, for each cell of each row, that the non-zero values up to it never fall.
 *
 * For cell c, in this order: `c < duration` gives 0; a zero gives -1; of the nearest
 * `duration` non-zero cells before c, none gives 0; a step down among them and the cell
 * itself gives -2; otherwise 1. The output is int32.
 */
template <class T>
class GPUDSP_API trend_check : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<trend_check>;

    static sptr make(int vlen, int duration, const std::string& device = "auto");
};

using trend_check_ii = trend_check<std::int32_t>;
using trend_check_ff = trend_check<float>;

} // namespace gr::gpudsp
