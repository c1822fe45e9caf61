// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Changes the rate by any factor, with the stock block's samples and alignment.
 *
 * The taps, at `filter_size` times the input's rate, are dealt out to that many arms.
 * Each output is interpolated linearly between two neighbouring arms. `rate` is outputs
 * per input, from 1e-5 to 1000. interpolation() and decimation() only approximate it,
 * and only once the flowgraph has started.
 */
template <class T>
class GPUDSP_API pfb_arb_resampler : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<pfb_arb_resampler>;

    static sptr make(float rate,
                     const std::vector<float>& taps,
                     int filter_size = 32,
                     const std::string& device = "auto");

    virtual void set_taps(const std::vector<float>& taps) = 0;
    //! Each arm's taps, padded with zeros.
    virtual std::vector<std::vector<float>> taps() const = 0;
    virtual void print_taps() const = 0;
    virtual int taps_per_filter() const = 0;

    virtual void set_rate(float rate) = 0;
    //! Chooses the next output's arm. The arms span the angles from 0 up to 2 pi.
    virtual void set_phase(float ph) = 0;
    virtual float phase() const = 0;

    // Outputs lie `decimation_rate() + fractional_rate()` arms apart, and inputs
    // `interpolation_rate()` arms.
    virtual int interpolation_rate() const = 0;
    virtual int decimation_rate() const = 0;
    virtual float fractional_rate() const = 0;

    //! In whole output samples.
    virtual int group_delay() const = 0;
    //! The angle that a tone of \p freq, sampled at \p fs, gains beside that delay.
    virtual float phase_offset(float freq, float fs) const = 0;
};

using pfb_arb_resampler_ccf = pfb_arb_resampler<gr_complex>;
using pfb_arb_resampler_fff = pfb_arb_resampler<float>;

} // namespace gr::gpudsp
