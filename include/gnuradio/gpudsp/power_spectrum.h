// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/fft/window.h>
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Turns a complex stream into rows of power, lowest frequency first.
 *
 * A row is the mean of `average` spectra, which by default do not overlap. A unit tone
 * on a bin reads 1. The first row, and each that holds an rx_time, rx_rate or rx_freq
 * tag, gets a `frame` tag with its axes, its time and `average`.
 */
class GPUDSP_API power_spectrum : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<power_spectrum>;

    /*!
     * The stream's tags override \p samp_rate and \p center_freq, unless the first
     * rx_rate differs from a given \p samp_rate by over 1 %, as after a stock decimator.
     * \p overlap is the fraction of a spectrum's samples that the next one shares.
     */
    static sptr make(int fft_size,
                     int average = 1,
                     fft::window::win_type window = fft::window::WIN_HANN,
                     double samp_rate = 1,
                     double center_freq = 0,
                     const std::string& device = "auto",
                     double overlap = 0);

    //! For a stream without tags; takes effect as a tag would.
    virtual void set_center_freq(double center_freq) = 0;
};

} // namespace gr::gpudsp
