// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "filter/fir_engines.h"
#include "filter/samples.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 128;

// Outputs per thread. Odd, to avoid bank conflicts.
template <class Out>
constexpr int run_length = std::is_same_v<Out, float2> ? 5 : 15;

// Passed by value: kernel arguments are read as constants, yet belong to one launch.
template <class Tap>
struct tap_list {
    Tap h[max_tiled_taps];
    int count;
};

template <class In, int Count, class Value>
__device__ __forceinline__ void
load_tile(const fir_job& job, std::int64_t first, Value* tile)
{
    constexpr int rounds = divide_up(Count, threads);
    if (first >= 0 && first + Count <= job.in_size) {
        const In* from = static_cast<const In*>(job.in) + first + threadIdx.x;
        Value x[rounds];
#pragma unroll
        for (int i = 0; i < rounds; ++i)
            if (i + 1 < rounds || i * threads + threadIdx.x < Count)
                x[i] = load_value(from + i * threads);
#pragma unroll
        for (int i = 0; i < rounds; ++i)
            if (i + 1 < rounds || i * threads + threadIdx.x < Count)
                tile[i * threads + threadIdx.x] = x[i];
    } else {
        for (int i = threadIdx.x; i < Count; i += threads)
            tile[i] = load_checked<In>(job, first + i);
    }
}

template <class Out, int Run>
__device__ __forceinline__ void
store_tile(const fir_job& job, std::int64_t first, const value_of<Out>* tile)
{
    if (first + Run * threads <= job.cycles && !job.turn.is_active()) {
        Out* to = static_cast<Out*>(job.out) + first + threadIdx.x;
#pragma unroll
        for (int i = 0; i < Run; ++i)
            store_value(to + i * threads, tile[i * threads + threadIdx.x]);
    } else {
        for (int i = threadIdx.x; i < Run * threads; i += threads)
            store_checked<Out>(job, first + i, 0, tile[i]);
    }
}

/*
 * Direct form for a few taps, which should cost no more than a copy.
 *
 * A block owns a tile of consecutive outputs, and a thread a run within it, so that each
 * sample that it fetches serves the whole run. Samples enter and leave through shared
 * memory, which keeps global accesses coalesced at any alignment.
 */
template <class In, class Out, class Tap>
__global__ void __launch_bounds__(threads)
    filter_tiled(const fir_job job, const tap_list<Tap> taps)
{
    constexpr int run = run_length<Out>;
    constexpr int outputs = run * threads;
    __shared__ value_of<In> x[max_tiled_taps + outputs];
    __shared__ value_of<Out> y[outputs];

    const std::int64_t first = std::int64_t{ blockIdx.x } * outputs;
    load_tile<In, max_tiled_taps + outputs>(job, job.start + first - max_tiled_taps, x);
    __syncthreads();

    const value_of<In>* own = x + max_tiled_taps + threadIdx.x * run;
    value_of<Out> sums[run] = {};
#pragma unroll
    for (int k = 0; k < max_tiled_taps; ++k) {
        // Skipped, not multiplied by zero, or an infinity would spread past the taps.
        if (k >= taps.count)
            break;
#pragma unroll
        for (int r = 0; r < run; ++r)
            sums[r] = multiply_add(own[r - k], taps.h[k], sums[r]);
    }
#pragma unroll
    for (int r = 0; r < run; ++r)
        y[threadIdx.x * run + r] = sums[r];
    __syncthreads();

    store_tile<Out, run>(job, first, y);
}

template <class In, class Out, class Tap>
class tiled_engine final : public fir_engine
{
public:
    explicit tiled_engine(const fir_design& design)
    {
        d_taps.count = design.shape.length;
        for (int k = 0; k < d_taps.count; ++k)
            d_taps.h[k] = tap_as<Tap>(design.taps[k]);
    }

    void run(const fir_job& job, dev::stream& stream) override
    {
        const auto shape = dev::cover(job.cycles, run_length<Out> * threads, threads);
        dev::launch(filter_tiled<In, Out, Tap>, shape, stream, job, d_taps);
    }

private:
    tap_list<Tap> d_taps{};
};

} // namespace

std::unique_ptr<fir_engine> make_tiled_cuda(const fir_design& design)
{
    return with_filter_types(
        design.shape, [&](auto in, auto out, auto tap) -> std::unique_ptr<fir_engine> {
            return std::make_unique<
                tiled_engine<decltype(in), decltype(out), decltype(tap)>>(design);
        });
}

} // namespace gr::gpudsp
