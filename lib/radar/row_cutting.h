// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "integers.h"
#include <complex>

namespace gr::gpudsp {

//! Takes the first `samples` of each `period`.
struct row_cutting_job {
    const std::complex<float>* in;
    std::complex<float>* out;
    std::size_t rows, samples, period;
};

inline void run_on_cpu(const row_cutting_job& job)
{
    for (std::size_t row = 0; row < job.rows; ++row)
        std::copy_n(job.in + row * job.period, job.samples, job.out + row * job.samples);
}

void run_on_cuda(const row_cutting_job& job, dev::stream& stream);

} // namespace gr::gpudsp
