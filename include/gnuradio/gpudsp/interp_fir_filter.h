// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief An interpolating FIR filter.
 *
 * The result is that of putting `interpolation - 1` zeros after each sample and
 * filtering, but no zero is multiplied.
 */
template <class IN_T, class OUT_T, class TAP_T>
class GPUDSP_API interp_fir_filter : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<interp_fir_filter>;

    /*!
     * \param interpolation outputs per input
     * \param taps 1 to 2^22 finite taps, at the output's rate
     */
    static sptr make(int interpolation,
                     const std::vector<TAP_T>& taps,
                     const std::string& device = "auto");

    virtual void set_taps(const std::vector<TAP_T>& taps) = 0;
    //! Padded with zeros to a multiple of the interpolation.
    virtual std::vector<TAP_T> taps() const = 0;
};

using interp_fir_filter_ccc = interp_fir_filter<gr_complex, gr_complex, gr_complex>;
using interp_fir_filter_ccf = interp_fir_filter<gr_complex, gr_complex, float>;
using interp_fir_filter_fff = interp_fir_filter<float, float, float>;

} // namespace gr::gpudsp
