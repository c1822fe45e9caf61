// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Circular convolution by one thread block: the spectra that go between a block_fft's
// forward() and inverse().

#include "device/cuda.cuh"
#include "fft/block_fft.cuh"
#include <gnuradio/gpudsp/device.h>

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

//! The tables on the GPU that convolution with some taps needs.
template <class Fft>
class block_convolution
{
public:
    //! \p taps are one set after another, each of the transform's size.
    block_convolution(dev::device& gpu, const std::vector<std::complex<float>>& taps)
        : d_twiddles(gpu, table()), d_spectra(gpu, taps)
    {
        dev::allow_all_shared_memory(gpu, transform_taps<Fft>);
        const auto stream = gpu.make_stream();
        dev::launch(transform_taps<Fft>,
                    shape_of(taps.size() / Fft::size),
                    *stream,
                    dev::as_float2(d_spectra.data()),
                    twiddles());
        stream->synchronize();
    }

    const float4* twiddles() const { return d_twiddles.data(); }
    const float4* spectra() const
    {
        return reinterpret_cast<const float4*>(d_spectra.data());
    }

    static dev::launch_shape shape_of(std::size_t blocks)
    {
        return { static_cast<unsigned>(blocks), Fft::threads, Fft::shared_bytes };
    }

private:
    static const std::vector<float4>& table()
    {
        static const std::vector<float4> values = Fft::twiddle_table();
        return values;
    }

    const dev::array<float4> d_twiddles;
    const dev::array<std::complex<float>> d_spectra;
};

} // namespace gr::gpudsp
