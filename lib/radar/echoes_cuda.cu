// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "radar/echoes.h"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;

// A thread owns one sample.
__global__ void receive(echoes_job job)
{
    const std::int64_t i = std::int64_t{ blockIdx.x } * threads + threadIdx.x;
    if (i < job.count) {
        const auto parts = job.sample(job.first + i);
        dev::as_float2(job.out)[i] = make_float2(parts[0], parts[1]);
    }
}

} // namespace

void run_on_cuda(const echoes_job& job, dev::stream& stream)
{
    dev::launch(receive, dev::cover(job.count, threads, threads), stream, job);
}

} // namespace gr::gpudsp
