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
};

void run_on_cpu(const conditioning_job& job);
void run_on_cpu(const detection_map_job& job);
void run_on_cuda(const conditioning_job& job, dev::stream& stream);
void run_on_cuda(const detection_map_job& job, dev::stream& stream);

} // namespace gr::gpudsp
