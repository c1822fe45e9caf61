// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The channels of a uniform line of antennas.

#include "arguments.h"
#include <algorithm>

namespace gr::gpudsp {

constexpr int max_channels = 256;

inline int require_channels(int channels)
{
    return require_range("channels", channels, 1, max_channels);
}

/*!
 * The angle of the strongest beam, in degrees, where value n carries
 * exp(2 pi i spacing n sin(angle)). Of grating lobes, it is the one nearest to zero.
 */
inline float beam_angle(const std::complex<float>* values, int channels, double spacing)
{
    double best = NAN, best_power = 0; // In turns of phase per channel.
    const auto try_beam = [&](double turns) {
        const std::complex<double> step = std::polar(1.0, -2 * M_PI * turns);
        std::complex<double> sum;
        for (int n = channels - 1; n >= 0; --n)
            sum = sum * step + std::complex<double>(values[n]);
        if (std::norm(sum) > best_power) {
            best_power = std::norm(sum);
            best = turns;
        }
    };

    // A grid that loses under 0.1 dB, and then halving steps around its best beam.
    const int beams = 8 * channels;
    for (int beam = 0; beam < beams; ++beam)
        try_beam(static_cast<double>(beam) / beams);
    for (int halvings = 1; halvings <= 12 && !std::isnan(best); ++halvings) {
        const double centre = best, step = std::ldexp(1.0 / beams, -halvings);
        try_beam(centre - step);
        try_beam(centre + step);
    }
    const double sine = std::clamp(std::remainder(best, 1) / spacing, -1.0, 1.0);
    return static_cast<float>(std::asin(sine) * 180 / M_PI);
}

} // namespace gr::gpudsp
