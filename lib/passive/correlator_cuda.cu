// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "passive/transform.cuh"

namespace gr::gpudsp::passive {
namespace {

// A block owns one part of the delays in one batch, with every spectrum in registers.
__global__ void __launch_bounds__(segment_fft::threads, segment_fft::blocks_per_processor)
    correlate(const correlation_job job,
              const correlation_plan plan,
              const float4* twiddles)
{
    __shared__ __align__(16) float2 shared[segment_fft::shared_bytes / sizeof(float2)];
    const std::int64_t row = blockIdx.x / plan.parts;
    const int first = blockIdx.x % plan.parts * plan.width;
    const int width = min(plan.width, plan.delays - first), lead = width - 1;
    const std::int64_t origin = row * plan.batch;
    const int samples = min(std::int64_t{ plan.batch }, job.samples - origin);

    thread_points sum = {};
    for (int start = 0; start < samples; start += plan.hop) {
        const int last = lead + min(plan.hop, samples - start);
        thread_points x, y;
        load(x, job.signal.from(origin + start - lead), lead, last);
        segment_fft::forward(x, shared, twiddles);
        load(y, job.reference.from(origin + start - lead - first), 0, last);
        __syncthreads();
        segment_fft::forward(y, shared, twiddles);
#pragma unroll
        for (int i = 0; i < segment_fft::points; ++i)
            sum[i] = multiply_add(x[i], float2{ y[i].x, -y[i].y }, sum[i]);
        __syncthreads();
    }
    segment_fft::inverse(sum, shared, twiddles);

    const iq factor = job.factor(row, segment_fft::size);
    auto* out = reinterpret_cast<float2*>(job.out) + row * plan.delays + first;
#pragma unroll
    for (int i = 0; i < segment_fft::points; ++i)
        if (place_of(i) < width)
            out[place_of(i)] = sum[i] * float2{ factor.re, factor.im };
}

} // namespace

correlator make_correlator_cuda(dev::device& gpu, int batch, int delays)
{
    const correlation_plan plan(batch, delays, segment_fft::size);
    const auto twiddles =
        std::make_shared<dev::array<float4>>(gpu, segment_fft::twiddle_table());
    return [plan, twiddles](const correlation_job& job, dev::stream& stream) {
        const unsigned blocks = divide_up(job.samples, plan.batch) * plan.parts;
        dev::launch(correlate,
                    { blocks, segment_fft::threads },
                    stream,
                    job,
                    plan,
                    twiddles->data());
    };
}

} // namespace gr::gpudsp::passive
