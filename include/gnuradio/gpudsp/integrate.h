// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! Sums each `decim` items into one.
template <class T>
class GPUDSP_API integrate : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<integrate>;

    static sptr make(int decim, int vlen = 1, const std::string& device = "auto");
};

using integrate_ff = integrate<float>;
using integrate_cc = integrate<gr_complex>;

} // namespace gr::gpudsp
