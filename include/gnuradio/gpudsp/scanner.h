// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/fft/window.h>
#include <gnuradio/gpudsp/burst_detector.h>
#include <gnuradio/hier_block2.h>

namespace gr::gpudsp {

//! As in power_spectrum and burst_settings. A count of 0 is chosen from the rate.
struct scanner_settings {
    double samp_rate = 0, center_freq = 0; //!< The stream's tags override these.
    int fft_size = 0;                      //!< By default, for bins of about 1 kHz.
    int average = 1;                       //!< Single spectra overlap by three quarters.
    fft::window::win_type window = fft::window::WIN_HANN;
    int train = 0; //!< By default 16 ms.
    double pfa = 1e-6;
    int looks = 0;
    int min_rows = 2;
    int max_gap = 1;
    int relearn_rows = 0; //!< By default an hour.
};

/*!
 * \brief Finds the transmissions in a complex stream, and needs no settings.
 *
 * It is a power_spectrum and a burst_detector, and has the latter's message ports.
 */
class GPUDSP_API scanner : virtual public gr::hier_block2
{
public:
    using sptr = std::shared_ptr<scanner>;

    static sptr make(const scanner_settings& settings,
                     const std::string& device = "auto");

    virtual int fft_size() const = 0;

    // As in the two blocks.
    virtual std::string device() const = 0;
    virtual std::string error() const = 0;
    virtual void set_center_freq(double center_freq) = 0;
    virtual void set_max_latency(double seconds) = 0;
    virtual void ignore(const frequency_ranges& ranges, double min_snr_db) = 0;
    virtual std::uint64_t left_out() const = 0;
};

} // namespace gr::gpudsp
