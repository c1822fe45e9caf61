// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/cuda.cuh"
#include "device/for_each.h"

namespace gr::gpudsp {

// Spares each thread a copy of a job that indexes its own arrays.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GPUDSP_GRID_CONSTANT
#else
#define GPUDSP_GRID_CONSTANT __grid_constant__
#endif

template <class Each>
__global__ void for_each_cell(const GPUDSP_GRID_CONSTANT grid_job<Each> job)
{
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < job.rows * job.cols)
        job.each(index / job.cols, index % job.cols);
}

template <class Each>
void run_on_cuda(const grid_job<Each>& job, dev::stream& stream)
{
    constexpr int threads = 128;
    dev::launch(for_each_cell<Each>,
                dev::cover(job.rows * job.cols, threads, threads),
                stream,
                job);
}

#define GPUDSP_GRID_JOB(Each) \
    template void run_on_cuda(const grid_job<Each>&, dev::stream&)

} // namespace gr::gpudsp
