// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/fft/window.h>
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

struct cross_ambiguity_settings {
    int batch = 0;                    //!< Samples per correlation.
    int batches = 0;                  //!< Correlations per frame, and so rows per map.
    int delay_min = 0, delay_max = 0; //!< In samples, both included.
    double samp_rate = 0;
    double center_freq = 0;
    fft::window::win_type doppler_window = fft::window::WIN_HANN;
};

/*!
 * \brief Maps the power of a reference's copies in a signal, by delay and Doppler shift.
 *
 * Input 0 is the reference, and input 1 the surveillance channel. A column is a delay and
 * a row a frequency, with zero at row `batches / 2`. Each map's first row gets a `frame`
 * tag with the axes. Frames that lost samples are dropped, as in pulse_framer.
 */
class GPUDSP_API cross_ambiguity : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<cross_ambiguity>;

    static sptr make(const cross_ambiguity_settings& settings,
                     const std::string& device = "auto");

    //! Changes the velocity axis of the next map.
    virtual void set_center_freq(double center_freq) = 0;
    virtual double center_freq() const = 0;
    //! Frames dropped because of lost samples in this run.
    virtual std::uint64_t lost_frames() const = 0;
};

} // namespace gr::gpudsp
