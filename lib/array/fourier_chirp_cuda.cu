// SPDX-License-Identifier: GPL-3.0-or-later

// Weighted transforms of sizes with a large prime factor, by Bluestein's convolution.

#include "array/bluestein.h"
#include "array/fourier_engines_cuda.h"
#include "filter/block_convolution.cuh"

namespace gr::gpudsp {
namespace {

struct chirp_plan {
    unsigned size;
    const float2* chirp;
    const float4* twiddles;
    const float4* spectrum;
};

//! A block takes several rows where one would have few threads.
template <class Fft>
constexpr int block_rows = divide_up(128, Fft::threads);

/*
 * A row fills at most the first half of its transform. A thread owns points that are the
 * transform's threads apart, and afterwards the bins of the same numbers.
 */
template <class Fft>
__global__ void __launch_bounds__(Fft::threads* block_rows<Fft>,
                                  Fft::blocks_per_processor / block_rows<Fft>)
    transform_by_chirp(const fourier_job job, const chirp_plan plan)
{
    extern __shared__ float4 shared_pairs[];
    const unsigned slot = block_rows<Fft> > 1 ? threadIdx.y : 0;
    auto* shared = reinterpret_cast<float2*>(shared_pairs) +
                   slot * (Fft::shared_bytes / sizeof(float2));
    const std::size_t row = blockIdx.x * block_rows<Fft> + slot;
    const std::size_t origin = min(row, job.rows - 1) * plan.size;
    constexpr int half = Fft::points / 2;
    // Threads past the end repeat the last point, so that no load is in a branch.
    const auto point = [&](int i) { return threadIdx.x + i * Fft::threads; };
    const auto within = [&](int i) { return min(point(i), plan.size - 1); };

    float2 x[Fft::points]{};
#pragma unroll
    for (int i = 0; i < half; ++i) {
        const unsigned at = within(i) + job.rotation;
        x[i] = __ldcs(dev::as_float2(job.in) + origin + min(at, at - plan.size));
    }
#pragma unroll
    for (int i = 0; i < half; ++i)
        x[i] = multiply_add(x[i], __ldg(job.weights + within(i)), {});
    if (job.turns) {
#pragma unroll
        for (int i = 0; i < half; ++i)
            x[i] = x[i] * __ldg(dev::as_float2(job.turns) + within(i));
    }
#pragma unroll
    for (int i = 0; i < half; ++i)
        x[i] = x[i] * __ldg(plan.chirp + point(i));

    Fft::forward(x, shared, plan.twiddles);
    apply_spectrum<Fft, false>(plan.spectrum, x, x);
    Fft::inverse(x, shared, plan.twiddles);

#pragma unroll
    for (int i = 0; i < half; ++i) {
        const float2 bin = x[i] * __ldg(plan.chirp + point(i));
        if (point(i) < plan.size && row < job.rows)
            __stcs(dev::as_float2(job.out) + origin + point(i), bin);
    }
}

template <class Fft>
class chirp_fourier final : public fourier_engine
{
public:
    chirp_fourier(dev::device& gpu, int size, const bluestein& tables)
        : d_size(size), d_chirp(gpu, tables.chirp), d_tables(gpu, tables.taps)
    {
        dev::allow_all_shared_memory(gpu, transform_by_chirp<Fft>);
    }

    void run(const fourier_job& job, dev::stream& stream) override
    {
        constexpr int rows = block_rows<Fft>;
        dev::launch(transform_by_chirp<Fft>,
                    { static_cast<unsigned>(divide_up(job.rows, rows)),
                      { Fft::threads, rows },
                      rows * Fft::shared_bytes },
                    stream,
                    job,
                    chirp_plan{ d_size,
                                dev::as_float2(d_chirp.data()),
                                d_tables.twiddles(),
                                d_tables.spectra() });
    }

private:
    const unsigned d_size;
    const dev::array<std::complex<float>> d_chirp;
    const block_convolution<Fft> d_tables;
};

//! On the first of the transforms that is long enough, if the GPU has room for it.
template <class Fft, class... Longer>
std::unique_ptr<fourier_engine> make_shortest(dev::device& gpu,
                                              const fourier_design& design)
{
    if (Fft::shared_bytes > dev::limits(gpu).shared_memory)
        return nullptr;
    if (design.size <= Fft::size / 2)
        return std::make_unique<chirp_fourier<Fft>>(
            gpu, design.size, bluestein(design.size, design.forward, Fft::size));
    if constexpr (sizeof...(Longer) > 0)
        return make_shortest<Longer...>(gpu, design);
    else
        return nullptr;
}

} // namespace

std::unique_ptr<fourier_engine> make_chirp_fourier_cuda(dev::device& gpu,
                                                        const fourier_design& design)
{
    return make_shortest<block_fft<8, 4, 4, 64>,
                         block_fft<8, 8, 4, 32>,
                         block_fft<8, 8, 8, 16>,
                         block_fft<16, 8, 8, 16>,
                         block_fft<16, 16, 8, 8>,
                         block_fft<16, 16, 16, 4>,
                         block_fft<32, 16, 16, 2>,
                         block_fft<32, 32, 16, 1>>(gpu, design);
}

} // namespace gr::gpudsp
