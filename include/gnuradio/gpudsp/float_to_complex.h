// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! Joins a real part and an optional imaginary part.
class GPUDSP_API float_to_complex : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<float_to_complex>;

    static sptr make(int vlen = 1, const std::string& device = "auto");
};

} // namespace gr::gpudsp
