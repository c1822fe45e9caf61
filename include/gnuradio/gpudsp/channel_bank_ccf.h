// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Many translating filters on one input, which is uploaded once.
 *
 * Channel c is what freq_xlating_fir_filter_ccf gives for `center_freqs[c]`. The centres
 * may lie anywhere. The `freq` port takes a dict with the keys "index" and "freq".
 */
class GPUDSP_API channel_bank_ccf : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<channel_bank_ccf>;

    /*!
     * \param decimation inputs per output
     * \param taps the low-pass filter of every channel
     * \param center_freqs 1 to 1024 offsets from the input's centre, in Hz
     * \param sampling_freq the input's rate, in samples per second
     * \param vector_output one port of vectors instead of a port for each channel
     */
    static sptr make(int decimation,
                     const std::vector<float>& taps,
                     const std::vector<double>& center_freqs,
                     double sampling_freq,
                     bool vector_output = false,
                     const std::string& device = "auto");

    virtual void set_center_freq(int index, double center_freq) = 0;
    virtual double center_freq(int index) const = 0;

    //! All at once; their number cannot change.
    virtual void set_center_freqs(const std::vector<double>& center_freqs) = 0;
    virtual std::vector<double> center_freqs() const = 0;

    virtual void set_taps(const std::vector<float>& taps) = 0;
    virtual std::vector<float> taps() const = 0;
};

} // namespace gr::gpudsp
