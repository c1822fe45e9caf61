// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Changes the rate by `interpolation / decimation`.
 *
 * It has the stock block's default taps and alignment: with `K = ceil(M / I)`,
 * `y[m] = upfirdn(h, x, I)[m D + (K - 1) I]`. N inputs give
 * `ceil((N - K + 1) I / D)` outputs.
 */
template <class IN_T, class OUT_T, class TAP_T>
class GPUDSP_API rational_resampler : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<rational_resampler>;

    /*!
     * \param interpolation the ratio's numerator
     * \param decimation its denominator
     * \param taps at `interpolation` times the input's rate. If there are none, the
     *        ratio is reduced and a low-pass filter is designed.
     * \param fractional_bw that filter's pass band as a fraction of the lower rate, below
     *        0.5. 0 or less stands for 0.4.
     */
    static sptr make(int interpolation,
                     int decimation,
                     const std::vector<TAP_T>& taps = {},
                     float fractional_bw = 0,
                     const std::string& device = "auto");

    virtual void set_taps(const std::vector<TAP_T>& taps) = 0;
    //! Padded with zeros to a multiple of the interpolation.
    virtual std::vector<TAP_T> taps() const = 0;
};

using rational_resampler_ccc = rational_resampler<gr_complex, gr_complex, gr_complex>;
using rational_resampler_ccf = rational_resampler<gr_complex, gr_complex, float>;
using rational_resampler_fff = rational_resampler<float, float, float>;

} // namespace gr::gpudsp
