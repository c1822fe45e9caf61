// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! The real part of each sample.
class GPUDSP_API complex_to_real : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<complex_to_real>;

    static sptr make(int vlen = 1, const std::string& device = "auto");
};

} // namespace gr::gpudsp
