// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "integers.h"
#include <array>
#include <complex>

namespace gr::gpudsp {

//! A tile of the matrix, whose ports fit in a kernel's arguments.
struct matrix_job {
    static constexpr int max_inputs = 64, max_outputs = 8;
    std::array<const std::complex<float>*, max_inputs> in;
    std::array<std::complex<float>*, max_outputs> out;
    int inputs, outputs;
    const std::complex<float>* weights;
    int pitch;
    std::size_t count;
    bool adds; //!< The outputs hold the sums of the inputs before these.
};

void run_on_cpu(const matrix_job& job);
void run_on_cuda(const matrix_job& job, dev::stream& stream);

} // namespace gr::gpudsp
