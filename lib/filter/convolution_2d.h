// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "integers.h"

namespace gr::gpudsp {

//! `out[r][c] = sum kernel[i][j] in[r + below() - i][c + right() - j]`, in each frame.
struct convolution_2d_job {
    const float* in;
    float* out;
    std::size_t frames;
    int rows, cols;
    const float* kernel;
    int kernel_rows, kernel_cols;

    GPUDSP_SHARED int below() const { return (kernel_rows - 1) / 2; }
    GPUDSP_SHARED int right() const { return (kernel_cols - 1) / 2; }
};

void run_on_cpu(const convolution_2d_job& job);
void run_on_cuda(const convolution_2d_job& job, dev::stream& stream);

} // namespace gr::gpudsp
