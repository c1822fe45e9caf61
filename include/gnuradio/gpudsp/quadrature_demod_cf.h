// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! An FM demodulator: `y[n] = gain arg(x[n] conj(x[n - 1]))`.
class GPUDSP_API quadrature_demod_cf : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<quadrature_demod_cf>;

    static sptr make(float gain, const std::string& device = "auto");

    virtual void set_gain(float gain) = 0;
    virtual float gain() const = 0;
};

} // namespace gr::gpudsp
