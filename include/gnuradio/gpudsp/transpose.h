// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Takes `rows` items of `cols` elements, and gives `cols` items of `rows`.
 *
 * A `frame` tag restarts the row count, and leaves with its axes exchanged. A frame cut
 * short is dropped.
 */
template <class T>
class GPUDSP_API transpose : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<transpose>;

    static sptr make(int rows, int cols, const std::string& device = "auto");
};

using transpose_ff = transpose<float>;
using transpose_cc = transpose<gr_complex>;

} // namespace gr::gpudsp
