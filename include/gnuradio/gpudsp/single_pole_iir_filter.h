// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief y[n] = alpha x[n] + (1 - alpha) y[n - 1], for each element of an item.
 *
 * The state is kept in double precision, so a small `alpha` is as exact as a large one.
 */
template <class T>
class GPUDSP_API single_pole_iir_filter : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<single_pole_iir_filter>;

    //! \p alpha lies from 0 to 1.
    static sptr make(double alpha, int vlen = 1, const std::string& device = "auto");

    virtual void set_taps(double alpha) = 0;
};

using single_pole_iir_filter_ff = single_pole_iir_filter<float>;
using single_pole_iir_filter_cc = single_pole_iir_filter<gr_complex>;

} // namespace gr::gpudsp
