// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/demodulator_bank.h>
#include <gnuradio/gpudsp/receiver_bank.h>

namespace gr::gpudsp::bench::receivers {

constexpr int channels = 4480;
constexpr double audio_rate = 12.5e3;

//! A demodulated receiver for each 12.5 kHz of 56 MS/s.
inline std::vector<basic_block_sptr> chain(const std::string& device)
{
    std::vector<double> centers(channels);
    for (int c = 0; c < channels; ++c)
        centers[c] = (c - channels / 2.0) * 12.5e3;
    return { receiver_bank::make(56e6, 25e3, centers, { 11e3 }, device),
             demodulator_bank::make({ channels, 25e3, audio_rate }, device) };
}

} // namespace gr::gpudsp::bench::receivers
