// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What a radar receives, from the round-trip delay. It shares nothing with the blocks
// that process it but the speed of light, so that they can be tested against it.

#include "array/noise.h"
#include <gnuradio/gpudsp/scene_settings.h>

namespace gr::gpudsp {

//! The transmitter. Times are in samples, and phases in turns.
struct radar_wave {
    int samples, period;
    double sweep;   //!< The chirp's rise in frequency from one sample to the next.
    double carrier; //!< Turns per sample.
    double samp_rate;
    bool is_dechirped;

    GPUDSP_SHARED double phase(double time) const
    {
        const double from_middle = time - samples / 2.0;
        return sweep / 2 * from_middle * from_middle;
    }

    /*!
     * A target's echo, \p seconds into its flight and \p time into a period. What arrives
     * now left the antenna `delay` earlier, and hit the target midway.
     */
    GPUDSP_SHARED iq echo(const scene_target& target, double seconds, int time) const
    {
        const double range = target.range + target.velocity * seconds;
        const double delay = 2 * range * samp_rate / (speed_of_light + target.velocity);
        const double sent = time - delay - period * floor((time - delay) / period);
        // An earlier sweep's echo beats below zero, where the receiver's filter stops it.
        if (range < 0 || sent >= samples ||
            (is_dechirped && (time >= samples || time < delay)))
            return {};
        const double received = phase(sent) - carrier * delay;
        const double turns = is_dechirped ? phase(time) - received : received;
        const auto angle = static_cast<float>(6.283185307179586 * (turns - rint(turns)));
        return iq{ cosf(angle), sinf(angle) } * static_cast<float>(target.amplitude);
    }
};

//! For for_each(), with one row of samples.
struct echoes {
    iq* out;
    std::int64_t first;
    radar_wave wave;
    const scene_target* targets;
    int target_count;
    std::int64_t cycle; //!< Samples until the targets start again; 0 for never.
    const iq* still;    //!< One period of the clutter's echoes.
    float noise;        //!< Of each part.
    std::uint64_t seed;

    GPUDSP_SHARED void operator()(int /*row*/, std::int64_t n) const
    {
        const std::int64_t position = first + n;
        const int time = static_cast<int>(position % wave.period);
        iq sum = still[time];
        const double seconds = (cycle > 0 ? position % cycle : position) / wave.samp_rate;
        for (int i = 0; i < target_count; ++i)
            sum = sum + wave.echo(targets[i], seconds, time);
        if (noise != 0) {
            const random_words words = philox(position, seed);
            sum = sum + to_normals(words[0], words[1]) * noise;
        }
        out[n] = sum;
    }
};

} // namespace gr::gpudsp
