// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Many channels of one band, each with its own centre and width, as one vector.
 *
 * Output m of a channel is the input, shifted from the channel's centre to zero and
 * low-passed with no delay, at the time `m / channel_rate`. The filter is flat to
 * `bandwidth / 2`, and 80 dB down from `0.6 bandwidth`. The `freq` port takes a dict with
 * the keys "index", "freq" and optionally "bandwidth".
 */
class GPUDSP_API receiver_bank : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<receiver_bank>;

    /*!
     * \param samp_rate the input's rate, in samples per second
     * \param channel_rate the output's: p / q of that, with p up to 1024
     * \param center_freqs 1 to 16384 offsets from the input's centre, in Hz
     * \param bandwidths two-sided, up to 0.8 \p channel_rate: one for all, or one each
     */
    static sptr make(double samp_rate,
                     double channel_rate,
                     const std::vector<double>& center_freqs,
                     const std::vector<double>& bandwidths,
                     const std::string& device = "auto");

    //! A \p bandwidth of 0 keeps the width. It cannot go under the narrowest in make().
    virtual void set_channel(int index, double center_freq, double bandwidth = 0) = 0;
    //! All at once, as in make(); their number cannot change.
    virtual void set_channels(const std::vector<double>& center_freqs,
                              const std::vector<double>& bandwidths) = 0;

    //! Before start: the offsets are from this frequency, and the channels stay put when
    //! an `rx_freq` tag moves the band. Those that it leaves give zeros.
    virtual void follow_retunes(double center_freq) = 0;

    virtual std::vector<double> center_freqs() const = 0;
    virtual std::vector<double> bandwidths() const = 0;
};

} // namespace gr::gpudsp
