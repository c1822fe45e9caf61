// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Writes each transmission in demodulator_bank's audio to a new 16-bit WAV file.
 *
 * A transmission's dict is sent on `active` at its start, and on `recorded`, with `file`,
 * once it is written. If the disk falls far behind, the stream waits, unless it comes
 * from a radio or another live source: then audio is dropped and counted.
 */
class GPUDSP_API channel_recorder : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<channel_recorder>;

    //! \p center_freqs and \p names go into the files' names, and may be empty.
    static sptr make(const std::string& directory,
                     int channels,
                     double audio_rate,
                     const std::vector<double>& center_freqs = {},
                     const std::vector<std::string>& names = {},
                     const std::string& device = "auto");

    //! Before start: has the messages count the samples of the band that the channels
    //! came from, and give `freq_lower` and `freq_upper`, as the scanner's do.
    virtual void set_band(double samp_rate, const std::vector<double>& bandwidths) = 0;

    //! Audio samples that did not reach a file, as the disk was too slow.
    virtual std::uint64_t dropped() const = 0;
};

} // namespace gr::gpudsp
