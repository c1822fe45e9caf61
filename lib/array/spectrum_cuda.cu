// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/spectrum.h"
#include "device/cuda.cuh"

namespace gr::gpudsp {

static constexpr int threads = 256;

// A thread owns one bin of one row.
static __global__ void sum_powers(power_sum_job job)
{
    const int i = blockIdx.x * threads + threadIdx.x, size = job.size;
    const int row = i / size, bin = i % size;
    const int first = row * job.average - job.begun;
    if (first >= job.spectra)
        return;
    double sum = 0; // A row may hold tens of thousands of spectra.
    for (int s = max(first, 0); s < min(first + job.average, job.spectra); ++s)
        sum += norm(job.bins[s * size + bin]);
    float& cell = job.rows[row * size + (bin + size / 2) % size];
    cell = first < 0 ? cell + sum : sum;
}

void run_on_cuda(const power_sum_job& job, dev::stream& stream)
{
    const int rows = divide_up(job.begun + job.spectra, job.average);
    dev::launch(sum_powers, dev::cover(rows * job.size, threads, threads), stream, job);
}

} // namespace gr::gpudsp
