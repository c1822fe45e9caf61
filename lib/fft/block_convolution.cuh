// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Circular convolution by one thread block: the spectra that go between a block_fft's
// forward() and inverse().

#include "device/cuda.cuh"
#include "fft/block_fft.cuh"

namespace gr::gpudsp {

//! y = x H, or y += x H.
template <class Fft, bool Add>
__device__ __forceinline__ void apply_spectrum(const float4* spectrum,
                                               const float2 (&x)[Fft::points],
                                               float2 (&y)[Fft::points])
{
#pragma unroll
    for (int i = 0; i < Fft::points; i += 2) {
        const float4 pair = __ldg(spectrum + i / 2 * Fft::threads + threadIdx.x);
        const float2 even{ pair.x, pair.y }, odd{ pair.z, pair.w };
        y[i] = Add ? multiply_add(x[i], even, y[i]) : x[i] * even;
        y[i + 1] = Add ? multiply_add(x[i + 1], odd, y[i + 1]) : x[i + 1] * odd;
    }
}

// A block turns one set of taps into its spectrum, in place and in the transform's order.
template <class Fft>
static __global__ void __launch_bounds__(Fft::threads)
    transform_taps(float2* taps, const float4* twiddles)
{
    extern __shared__ float4 shared_pairs[];
    taps += std::int64_t{ blockIdx.x } * Fft::size;

    float2 x[Fft::points];
#pragma unroll
    for (int i = 0; i < Fft::points; ++i)
        x[i] = taps[i * Fft::threads + threadIdx.x];
    Fft::forward(x, reinterpret_cast<float2*>(shared_pairs), twiddles);
#pragma unroll
    for (int i = 0; i < Fft::points; i += 2)
        reinterpret_cast<float4*>(taps)[i / 2 * Fft::threads + threadIdx.x] = {
            x[i].x, x[i].y, x[i + 1].x, x[i + 1].y
        };
}

//! Enqueues that for \p count sets, which lie one after another.
template <class Fft>
void make_spectra(float2* taps,
                  unsigned count,
                  const float4* twiddles,
                  dev::stream& stream)
{
    dev::launch(transform_taps<Fft>,
                { count, Fft::threads, Fft::shared_bytes },
                stream,
                taps,
                twiddles);
}

} // namespace gr::gpudsp
