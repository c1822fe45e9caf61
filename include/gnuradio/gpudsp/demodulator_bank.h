// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>
#include <optional>

namespace gr::gpudsp {

enum class modulation { nfm, wfm, am };

struct demodulator_settings {
    int channels = 0;
    double channel_rate = 0;
    double audio_rate = 0; //!< A whole fraction of channel_rate.
    std::vector<modulation> mode{ modulation::nfm }; //!< One for all, or one for each.
    std::optional<double> squelch_db = 6; //!< A carrier-to-noise ratio; none stays open.
    std::optional<double> tau{};          //!< FM de-emphasis: 0 for nfm, 75 us for wfm.
    std::optional<double> max_dev{};      //!< FM full scale: 5 kHz, and 75 kHz for wfm.
};

/*!
 * \brief Turns vectors of channels into vectors of squelched audio.
 *
 * Each transmission is sent on `activity` when it ends. Its first sample is tagged
 * `squelch_sob`, and the one after its last `squelch_eob`, with the same kind of dict.
 */
class GPUDSP_API demodulator_bank : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<demodulator_bank>;

    static sptr make(const demodulator_settings& settings,
                     const std::string& device = "auto");
};

} // namespace gr::gpudsp
