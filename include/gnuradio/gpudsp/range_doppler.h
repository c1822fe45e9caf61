// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/fft/window.h>
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! How stationary echoes are removed.
enum class mti_filter {
    none,
    mean,       //!< Subtracts the frame's mean pulse, weighted by the Doppler window.
    two_pulse,  //!< The difference of successive pulses.
    three_pulse //!< The difference of those differences.
};

struct range_doppler_settings {
    int samples = 0; //!< Samples per row.
    int pulses = 0;  //!< Rows per frame.
    double samp_rate = 0;
    double center_freq = 0;
    //! Samples from one pulse to the next; 0 for `samples`. It only scales velocity.
    double period = 0;
    fft::window::win_type range_window = fft::window::WIN_HAMMING;
    fft::window::win_type doppler_window = fft::window::WIN_HANN;
    mti_filter mti = mti_filter::none;
    double range_offset = 0; //!< Metres, subtracted from every range.
    /*!
     * Divides the last columns, where a pulse runs off the row, by their noise gain. Else
     * their noise falls, and for a short pulse faster than a detector follows.
     */
    bool flat_noise = true;
    int channels = 1; //!< Antennas, each with an input.
};

/*!
 * \brief Turns frames of complex rows, one for each pulse, into maps of power.
 *
 * A column is a range and a row a velocity, with zero at row `pulses / 2`. Without MTI a
 * unit echo on a bin reads 1. With it, each row is divided by its noise gain, so that
 * white noise keeps its level. Each map's first row gets a `frame` tag with the axes.
 *
 * With several channels the map is their mean power, and the tag's `looks` their number.
 * The optional output 1 is then for cfar_2d's input 1: an item holds the row's complex
 * values for each channel in turn.
 */
class GPUDSP_API range_doppler : public device_block
{
public:
    using device_block::device_block;

    // These change the axes of the next map.
    virtual void set_range_offset(double metres) = 0;
    virtual double range_offset() const = 0;
    virtual void set_center_freq(double center_freq) = 0;
    virtual double center_freq() const = 0;
};

//! Column c is the row's correlation with the pulse, from its sample c on.
class GPUDSP_API range_doppler_pulse : public range_doppler
{
public:
    using range_doppler::range_doppler;
    using sptr = std::shared_ptr<range_doppler_pulse>;

    //! \p reference is the pulse as sent. Zeros at its end are ignored.
    static sptr make(const range_doppler_settings& settings,
                     const std::vector<gr_complex>& reference,
                     const std::string& device = "auto");
};

//! The input is dechirped, `tx * conj(rx)`, and column c is bin c of a row's transform.
class GPUDSP_API range_doppler_fmcw : public range_doppler
{
public:
    using range_doppler::range_doppler;
    using sptr = std::shared_ptr<range_doppler_fmcw>;

    //! \p slope is in Hz per second.
    static sptr make(const range_doppler_settings& settings,
                     double slope,
                     const std::string& device = "auto");
};

} // namespace gr::gpudsp
