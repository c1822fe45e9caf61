// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Shifts a frequency down to zero, filters and decimates, in one pass.
 *
 * With M taps and `w = 2 pi center_freq / sampling_freq`, it filters
 * `x[n] exp(-i w (n + (M - 1) / 2))`, which is the stock block's phase. The phase does
 * not drift, and is continuous over a retune, which sends a `freq` tag. `rx_freq` tags
 * leave with the output's centre.
 *
 * The message port `freq` takes a dict with the key "freq", a pair, or a number.
 */
template <class IN_T, class OUT_T, class TAP_T>
class GPUDSP_API freq_xlating_fir_filter : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<freq_xlating_fir_filter>;

    /*!
     * \param decimation inputs per output
     * \param taps the low-pass filter, 1 to 2^22 finite taps
     * \param center_freq the offset from the input's centre to shift to zero, in Hz
     * \param sampling_freq the input's rate, in samples per second
     */
    static sptr make(int decimation,
                     const std::vector<TAP_T>& taps,
                     double center_freq,
                     double sampling_freq,
                     const std::string& device = "auto");

    virtual void set_center_freq(double center_freq) = 0;
    virtual double center_freq() const = 0;

    virtual void set_taps(const std::vector<TAP_T>& taps) = 0;
    virtual std::vector<TAP_T> taps() const = 0;
};

using freq_xlating_fir_filter_ccc =
    freq_xlating_fir_filter<gr_complex, gr_complex, gr_complex>;
using freq_xlating_fir_filter_ccf =
    freq_xlating_fir_filter<gr_complex, gr_complex, float>;
using freq_xlating_fir_filter_fcc =
    freq_xlating_fir_filter<float, gr_complex, gr_complex>;
using freq_xlating_fir_filter_fcf = freq_xlating_fir_filter<float, gr_complex, float>;
using freq_xlating_fir_filter_scc =
    freq_xlating_fir_filter<std::int16_t, gr_complex, gr_complex>;
using freq_xlating_fir_filter_scf =
    freq_xlating_fir_filter<std::int16_t, gr_complex, float>;

} // namespace gr::gpudsp
