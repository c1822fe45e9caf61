// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief A polyphase filter bank that splits a band into evenly spaced channels.
 *
 * It gives the samples of the stock `pfb.channelizer_ccf`. Channel k is centred on
 * `k / numchans` of the input's rate, so the upper half are the negative frequencies.
 */
class GPUDSP_API channelizer_ccf : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<channelizer_ccf>;

    /*!
     * \param numchans up to 1024, or 65536 with \p vector_output
     * \param taps the low-pass filter, at the input's rate. If empty, one is designed
     *        that is flat to 0.4 of the spacing, and \p atten down from 0.6.
     * \param oversample_rate `numchans / i`, where i is the inputs per output
     * \param atten in dB, from 20 to 140
     * \param vector_output one port of vectors instead of a port for each channel
     */
    static sptr make(int numchans,
                     const std::vector<float>& taps = {},
                     double oversample_rate = 1,
                     double atten = 100,
                     bool vector_output = false,
                     const std::string& device = "auto");

    virtual void set_taps(const std::vector<float>& taps) = 0;
    //! Branch by branch.
    virtual std::vector<std::vector<float>> taps() const = 0;

    //! Output i carries channel `map[i]`, or its own if the list is too short.
    virtual void set_channel_map(const std::vector<int>& map) = 0;
    virtual std::vector<int> channel_map() const = 0;
};

} // namespace gr::gpudsp
