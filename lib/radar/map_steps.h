// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The steps of a range-Doppler map other than transforms and filters.

#include "integers.h"
#include <gnuradio/gpudsp/device.h>
#include <array>
#include <cmath>
#include <complex>

namespace gr::gpudsp {

//! Applies the MTI and the Doppler window, and pads each row with zeros to `pitch`.
struct conditioning_job {
    const std::complex<float>* in;
    std::complex<float>* out;
    int frames, pulses, samples, pitch;
    std::array<float, 3> canceller;
    int order;
    const std::complex<float>* sums; //!< Of each frame's rows, to subtract their mean.
    const std::complex<float>* weights;
};

//! From `pitch` rows of `pulses` bins, the power of the first `samples`, transposed.
struct detection_map_job {
    const std::complex<float>* in;
    float* out;
    int frames, pulses, samples, pitch;
    const float *row_gains, *column_gains;
    int columns;        //!< With a gain. The rest repeat the last of them.
    const float* leaks; //!< Pairs, from doppler_design, to subtract the weighted mean.

    GPUDSP_SHARED float power(std::size_t frame, int row, int col) const
    {
        col = col < columns ? col : columns - 1;
        const auto* bins =
            reinterpret_cast<const float*>(in + (frame * pitch + col) * pulses);
        if (!leaks || row != pulses / 2)
            return own_power(bins, row) * column_gains[col];
        // Nothing is left at zero Doppler. A row of zeros would lower a detector's
        // threshold, and split a slow target into a peak on either side.
        return (own_power(bins, row - 1) + own_power(bins, (row + 1) % pulses)) / 2 *
               column_gains[col];
    }

    //! The complex value of that power. An emptied row repeats the one before.
    GPUDSP_SHARED std::array<float, 2> value(std::size_t frame, int row, int col) const
    {
        col = col < columns ? col : columns - 1;
        row -= leaks && row == pulses / 2 ? 1 : 0;
        const auto parts =
            bin(reinterpret_cast<const float*>(in + (frame * pitch + col) * pulses), row);
        const float gain = sqrtf(row_gains[row]) * sqrtf(column_gains[col]);
        return { parts[0] * gain, parts[1] * gain };
    }

private:
    //! \p bins are a column's, as pairs.
    GPUDSP_SHARED std::array<float, 2> bin(const float* bins, int row) const
    {
        float re = bins[2 * row], im = bins[2 * row + 1];
        if (leaks) {
            const float *still = bins + pulses / 2 * 2, *leak = leaks + 2 * row;
            re -= leak[0] * still[0] - leak[1] * still[1];
            im -= leak[0] * still[1] + leak[1] * still[0];
        }
        return { re, im };
    }

    GPUDSP_SHARED float own_power(const float* bins, int row) const
    {
        const auto parts = bin(bins, row);
        return (parts[0] * parts[0] + parts[1] * parts[1]) * row_gains[row];
    }
};

//! Adds one channel's share to the mean power, and writes its complex values.
struct channel_map_job {
    detection_map_job map;
    float* values; //!< Pairs, by frame, row, channel and column. May be null.
    int channel, channels;

    GPUDSP_SHARED void write(std::size_t frame, int row, int col) const
    {
        const std::size_t line = frame * map.pulses + row;
        float& mean = map.out[line * map.samples + col];
        mean = (channel > 0 ? mean : 0) +
               map.power(frame, row, col) / static_cast<float>(channels);
        if (values) {
            const auto parts = map.value(frame, row, col);
            float* pair = values + 2 * ((line * channels + channel) * map.samples + col);
            pair[0] = parts[0];
            pair[1] = parts[1];
        }
    }
};

void run_on_cpu(const conditioning_job& job);
void run_on_cpu(const detection_map_job& job);
void run_on_cpu(const channel_map_job& job);
void run_on_cuda(const conditioning_job& job, dev::stream& stream);
void run_on_cuda(const detection_map_job& job, dev::stream& stream);
void run_on_cuda(const channel_map_job& job, dev::stream& stream);

} // namespace gr::gpudsp
