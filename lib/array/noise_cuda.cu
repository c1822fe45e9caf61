// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/noise.h"
#include "device/cuda.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;

// A thread generates four values. The block stores them through shared memory, since a
// circular buffer guarantees no alignment.
__global__ void draw(noise_job job)
{
    __shared__ float4 fours[threads];
    const std::uint64_t first_four =
        job.first / 4 + std::uint64_t{ blockIdx.x } * threads;
    const auto values = job.values(philox(first_four + threadIdx.x, job.seed));
    fours[threadIdx.x] = make_float4(values[0], values[1], values[2], values[3]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        const int i = k * threads + threadIdx.x;
        const std::uint64_t place =
            4 * first_four + i - job.first; // Wraps before the first.
        if (place < job.count)
            job.out[place] = reinterpret_cast<const float*>(fours)[i];
    }
}

} // namespace

void run_on_cuda(const noise_job& job, dev::stream& stream)
{
    dev::launch(draw, dev::cover(job.fours(), threads, threads), stream, job);
}

} // namespace gr::gpudsp
