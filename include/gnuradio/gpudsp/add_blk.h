// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! The sum of any number of inputs.
template <class T>
class GPUDSP_API add_blk : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<add_blk>;

    static sptr make(int vlen = 1, const std::string& device = "auto");
};

using add_ff = add_blk<float>;
using add_cc = add_blk<gr_complex>;

} // namespace gr::gpudsp
