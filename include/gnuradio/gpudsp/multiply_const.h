// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! Multiplies each sample by a constant.
template <class T>
class GPUDSP_API multiply_const : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<multiply_const>;

    static sptr make(T k, int vlen = 1, const std::string& device = "auto");

    virtual T k() const = 0;
    virtual void set_k(T k) = 0;
};

using multiply_const_ff = multiply_const<float>;
using multiply_const_cc = multiply_const<gr_complex>;

} // namespace gr::gpudsp
