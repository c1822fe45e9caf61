// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! The first input times the conjugate of the second.
class GPUDSP_API multiply_conjugate_cc : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<multiply_conjugate_cc>;

    static sptr make(int vlen = 1, const std::string& device = "auto");
};

} // namespace gr::gpudsp
