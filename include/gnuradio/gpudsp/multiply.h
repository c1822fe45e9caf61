// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! The product of any number of inputs.
template <class T>
class GPUDSP_API multiply : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<multiply>;

    static sptr make(int vlen = 1, const std::string& device = "auto");
};

using multiply_ff = multiply<float>;
using multiply_cc = multiply<gr_complex>;

} // namespace gr::gpudsp
