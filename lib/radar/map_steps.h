// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The first and last steps of a range-Doppler map, for for_each() on the rows of frames.

#include "iq.h"
#include <cmath>

namespace gr::gpudsp {

//! Applies the MTI and the Doppler window, and pads each row with zeros to `pitch`.
struct conditioning {
    const iq* in;
    iq* out;
    int pulses, samples, pitch;
    int order;      //!< How often the difference of successive pulses is taken.
    const iq* sums; //!< Of each frame's rows, if their mean is to be subtracted.
    const iq* weights;

    GPUDSP_SHARED void operator()(int line, int col) const
    {
        const int pulse = line % pulses;
        iq y{};
        if (col < samples && pulse >= order) {
            const iq* x = in + line * samples + col;
            y = order == 0   ? x[0]
                : order == 1 ? x[0] - x[-samples]
                             : x[0] - x[-samples] * 2 + x[-2 * samples];
            if (sums) {
                const iq sum = sums[line / pulses * samples + col];
                y = y - iq{ sum.re / pulses, sum.im / pulses };
            }
        }
        out[line * pitch + col] = y * weights[pulse];
    }
};

//! Adds one channel's share to the map's mean power.
struct map_power {
    const iq* spectra; //!< Rows of `pitch` ranges.
    int pulses, samples, pitch;
    const float *row_gains, *column_gains;
    int columns = 0; //!< With a gain. The rest repeat the last of them.
    const iq* leaks =
        nullptr; //!< See doppler_design. Null unless the mean is subtracted.
    float* out = nullptr;
    iq* values =
        nullptr; //!< If set, gets the complex values: by row, channel and column.
    int channel = 0, channels = 1;

    GPUDSP_SHARED void operator()(int line, int col) const
    {
        int row = line % pulses;
        const int source = col < columns ? col : columns - 1;
        const iq* column = spectra + (line - row) * pitch + source;
        const auto bin = [&](int r) {
            return leaks ? column[r * pitch] - leaks[r] * column[pulses / 2 * pitch]
                         : column[r * pitch];
        };
        const auto power_in = [&](int r) { return norm(bin(r)) * row_gains[r]; };

        // Nothing is left at zero Doppler. A row of zeros would lower a detector's
        // threshold, and split a slow target into a peak on either side.
        const bool is_emptied = leaks && row == pulses / 2;
        const float power = is_emptied
                                ? (power_in(row - 1) + power_in((row + 1) % pulses)) / 2
                                : power_in(row);
        float& mean = out[line * samples + col];
        mean = (channel > 0 ? mean : 0) + power * column_gains[source] / channels;
        row -= is_emptied;
        if (values)
            values[(line * channels + channel) * samples + col] =
                bin(row) * (sqrtf(row_gains[row]) * sqrtf(column_gains[source]));
    }
};

} // namespace gr::gpudsp
