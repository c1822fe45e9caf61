// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! `n log10(x) + k`. Zero and less count as the least normal float.
class GPUDSP_API nlog10_ff : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<nlog10_ff>;

    static sptr
    make(float n = 1, int vlen = 1, float k = 0, const std::string& device = "auto");
};

} // namespace gr::gpudsp
