// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief A decimating FIR filter. Replaces stock's fir_filter and fft_filter.
 *
 * `y[n] = sum h[k] x[n decimation - k]`, with zeros before the stream. The block picks
 * direct form or overlap-save by the sizes. Up to 64 taps it is always direct form, so
 * small integers come out exact. Short output truncates toward zero and saturates.
 */
template <class IN_T, class OUT_T, class TAP_T>
class GPUDSP_API fir_filter_blk : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<fir_filter_blk>;

    /*!
     * \param decimation inputs per output
     * \param taps 1 to 2^22 finite taps
     */
    static sptr make(int decimation,
                     const std::vector<TAP_T>& taps,
                     const std::string& device = "auto");

    //! Takes any length while running, and never drops, repeats or shifts a sample.
    virtual void set_taps(const std::vector<TAP_T>& taps) = 0;
    virtual std::vector<TAP_T> taps() const = 0;
};

using fir_filter_ccc = fir_filter_blk<gr_complex, gr_complex, gr_complex>;
using fir_filter_ccf = fir_filter_blk<gr_complex, gr_complex, float>;
using fir_filter_fcc = fir_filter_blk<float, gr_complex, gr_complex>;
using fir_filter_fff = fir_filter_blk<float, float, float>;
using fir_filter_fsf = fir_filter_blk<float, std::int16_t, float>;
using fir_filter_scc = fir_filter_blk<std::int16_t, gr_complex, gr_complex>;

} // namespace gr::gpudsp
