// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstdint>
#include <vector>

namespace gr::gpudsp {

constexpr double speed_of_light = 299'792'458; //!< In metres per second.

enum class radar_waveform {
    pulse, //!< The stream is what the antenna receives.
    fmcw   //!< The stream is dechirped: `tx * conj(rx)`.
};

struct scene_target {
    double range;     //!< In metres, at the stream's start.
    double velocity;  //!< In metres per second, positive when receding.
    double amplitude; //!< Of its echo's samples.
};

struct scene_overflow {
    std::int64_t first; //!< The first sample that is lost, earlier lost ones counted.
    std::int64_t count;
};

struct scene_settings {
    radar_waveform waveform = radar_waveform::pulse;
    int samples = 0;      //!< The length of the chirp.
    double bandwidth = 0; //!< Hz. The slope is `bandwidth * samp_rate / samples`.
    double samp_rate = 0;
    double center_freq = 0;
    std::vector<scene_target> targets;
    int period = 0;   //!< Samples from one chirp to the next; 0 for `samples`.
    double noise = 1; //!< The root mean square of a sample.
    //! RMS of the nearest of 64 stationary echoes; they fade over 1/4 of the ranges.
    double clutter = 0;
    std::vector<scene_overflow> overflows;
    std::int64_t length = 0; //!< Samples until the end, lost ones counted; 0 for no end.
    std::int64_t repeat = 0; //!< Periods until the targets start again; 0 for never.
    double start_time = 0;   //!< The first sample's rx_time, in seconds.
    std::int64_t seed = 0;
};

} // namespace gr::gpudsp
