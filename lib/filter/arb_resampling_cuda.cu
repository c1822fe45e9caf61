// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "filter/filter_jobs.h"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int lanes = 8; // Threads that share an output, and read neighbouring taps.

__device__ float exchange(float x, int lane) { return __shfl_xor_sync(~0U, x, lane); }
__device__ float2 exchange(float2 x, int lane)
{
    return { exchange(x.x, lane), exchange(x.y, lane) };
}

// The table and the samples, which neighbouring outputs share, come from the L1 cache.
template <class T, class Sample>
__global__ void resample(const arb_resampling_job<T> job)
{
    const std::int64_t m =
        std::int64_t{ blockIdx.x } * (threads / lanes) + threadIdx.x / lanes;
    const int lane = threadIdx.x % lanes;
    // Threads past the end repeat the last output, as the exchange needs the whole warp.
    const auto at = job.place_of(m < job.count ? m : job.count - 1);
    const int old = job.length - 1 - at.newest;
    const auto* past = reinterpret_cast<const Sample*>(job.past) + at.newest;
    const auto* in = reinterpret_cast<const Sample*>(job.in) - old;

    Sample sum{};
#pragma unroll 4
    for (int k = lane; k < job.length; k += lanes)
        sum = multiply_add((k < old ? past : in)[k],
                           fmaf(at.fraction, at.taps[job.length + k], at.taps[k]),
                           sum);
    for (int other = lanes / 2; other > 0; other /= 2)
        sum = sum + exchange(sum, other);
    if (lane == 0 && m < job.count)
        reinterpret_cast<Sample*>(job.out)[m] = sum;
}

} // namespace

template <class T>
void run_on_cuda(const arb_resampling_job<T>& job, dev::stream& stream)
{
    using sample = std::conditional_t<std::is_same_v<T, float>, float, float2>;
    const auto shape = dev::cover(job.count, threads / lanes, threads);
    dev::launch(resample<T, sample>, shape, stream, job);
}

template void run_on_cuda(const arb_resampling_job<float>&, dev::stream&);
template void run_on_cuda(const arb_resampling_job<std::complex<float>>&, dev::stream&);

} // namespace gr::gpudsp
