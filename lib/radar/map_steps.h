// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The steps of a range-Doppler map other than transforms and filters.

#include "integers.h"
#include <gnuradio/gpudsp/device.h>
#include <array>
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

private:
    //! \p bins are a column's, as pairs.
    GPUDSP_SHARED float own_power(const float* bins, int row) const
    {
        float re = bins[2 * row], im = bins[2 * row + 1];
        if (leaks) {
            const float *still = bins + pulses / 2 * 2, *leak = leaks + 2 * row;
            re -= leak[0] * still[0] - leak[1] * still[1];
            im -= leak[0] * still[1] + leak[1] * still[0];
        }
        return (re * re + im * im) * row_gains[row];
    }
};

void run_on_cpu(const conditioning_job& job);
void run_on_cpu(const detection_map_job& job);
void run_on_cuda(const conditioning_job& job, dev::stream& stream);
void run_on_cuda(const detection_map_job& job, dev::stream& stream);

} // namespace gr::gpudsp
