// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cell_gather.h"
#include "device/complex.cuh"
#include "device/cuda.cuh"

namespace gr::gpudsp {

static constexpr int threads = 256;

static __global__ void gather(gather_job job)
{
    const std::size_t i = std::size_t{ blockIdx.x } * threads + threadIdx.x;
    if (i < job.count)
        dev::as_float2(job.out)[i] = dev::as_float2(job.in)[job.places[i]];
}

void run_on_cuda(const gather_job& job, dev::stream& stream)
{
    dev::launch(gather, dev::cover(job.count, threads, threads), stream, job);
}

} // namespace gr::gpudsp
