// SPDX-License-Identifier: GPL-3.0-or-later

// Weighted transforms in one pass over the card's memory, where cuFFT would need two.

#include "array/fourier.h"
#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "filter/block_fft.cuh"

namespace gr::gpudsp {
namespace {

//! An inverse transform is a forward one between two exchanges of the parts.
__device__ float2 swapped_if(bool is_inverse, float2 x)
{
    return is_inverse ? make_float2(x.y, x.x) : x;
}

// A block owns a row. Its bins go through shared memory once more, into their order.
template <class Fft>
__global__ void __launch_bounds__(Fft::threads, Fft::blocks_per_processor)
    transform_row(fourier_job job, bool is_inverse, const float4* table)
{
    extern __shared__ float4 shared_pairs[];
    auto* shared = reinterpret_cast<float2*>(shared_pairs);
    const auto padded = [](int bin) { return bin + bin / Fft::points; };
    const std::size_t row = std::size_t{ blockIdx.x } * Fft::size;

    float2 x[Fft::points];
#pragma unroll
    for (int i = 0; i < Fft::points; ++i)
        x[i] = __ldg(dev::as_float2(job.in) + row +
                     (threadIdx.x + i * Fft::threads + job.rotation) % Fft::size);
#pragma unroll
    for (int i = 0; i < Fft::points; ++i) {
        const float2 weight =
            __ldg(dev::as_float2(job.weights) + threadIdx.x + i * Fft::threads);
        x[i] = swapped_if(is_inverse, dev::product(x[i], weight));
    }
    Fft::forward(x, shared, table);

    __syncthreads();
#pragma unroll
    for (int i = 0; i < Fft::points; ++i)
        shared[padded(Fft::bin(i))] = x[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Fft::points; ++i) {
        const int bin = threadIdx.x + i * Fft::threads;
        dev::as_float2(job.out)[row + bin] = swapped_if(is_inverse, shared[padded(bin)]);
    }
}

template <class Fft>
class fused_fourier final : public fourier_engine
{
public:
    fused_fourier(dev::device& card, bool forward)
        : d_is_inverse(!forward), d_table(card, Fft::twiddle_table())
    {
        dev::allow_all_shared_memory(card, transform_row<Fft>);
    }

    void run(const fourier_job& job, dev::stream& stream) override
    {
        dev::launch(transform_row<Fft>,
                    { static_cast<unsigned>(job.rows), Fft::threads, Fft::shared_bytes },
                    stream,
                    job,
                    d_is_inverse,
                    d_table.data());
    }

private:
    const bool d_is_inverse;
    const dev::array<float4> d_table;
};

template <class Fft, class... Others>
std::unique_ptr<fourier_engine> first_of_size(dev::device& card, int size, bool forward)
{
    if (Fft::size == size && Fft::shared_bytes <= dev::limits(card).shared_memory)
        return std::make_unique<fused_fourier<Fft>>(card, forward);
    if constexpr (sizeof...(Others) > 0)
        return first_of_size<Others...>(card, size, forward);
    else
        return nullptr;
}

} // namespace

std::unique_ptr<fourier_engine>
make_fused_fourier_cuda(dev::device& card, int size, bool forward)
{
    return first_of_size<block_fft<8, 8, 4, 16>,
                         block_fft<16, 8, 4, 16>,
                         block_fft<16, 8, 8, 16>,
                         block_fft<16, 16, 8, 8>,
                         block_fft<16, 16, 16, 4>,
                         block_fft<32, 16, 16, 2>>(card, size, forward);
}

} // namespace gr::gpudsp
