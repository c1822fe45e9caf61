// SPDX-License-Identifier: GPL-3.0-or-later

#include "fft/block_fft.cuh"
#include "filter/fir_engines.h"
#include "filter/samples.cuh"
#include <numeric>

namespace gr::gpudsp {
namespace {

// Of all the transforms in a block together. They fill a multiprocessor's registers.
constexpr int max_points = 8192;
constexpr int max_threads = 512;

struct fused_plan {
    fir_shape shape;
    int overlap;   //!< Points at the start of a transform that give no output.
    int lookahead; //!< In segments, for prefetch().
    int pitch;     //!< Between the shared memory of transforms in one block, in points.
    const float4* twiddles;
    const float4* spectra; //!< For each branch and sub-filter, pairs of bins.
};

/*
 * Fills a thread's points from the samples `first + i stride`. For real output the
 * imaginary parts are the next segment, `hop` points further on.
 */
template <class Fft, class In, bool Paired>
__device__ __forceinline__ void load_segment(const fir_job& job,
                                             std::int64_t first,
                                             int stride,
                                             int hop,
                                             float2 (&x)[Fft::points],
                                             float2* shared,
                                             int thread)
{
    const std::int64_t last =
        first + std::int64_t{ Fft::size - 1 + (Paired ? hop : 0) } * stride;
    const std::int64_t own = first + thread * stride;
    if (first >= 0 && last < job.in_size) {
        const In* from = static_cast<const In*>(job.in) + own;
#pragma unroll
        for (int i = 0; i < Fft::points; ++i) {
            x[i] = as_complex(load_value(from + i * Fft::threads * stride));
            if constexpr (Paired)
                x[i].y = load_value(from + hop * stride + i * Fft::threads * stride);
        }
        return;
    }
    // The ends of a job are rare. A loop through shared memory keeps their code small.
    float2* slots = Fft::own_pillar(shared, thread);
#pragma unroll 4
    for (int i = 0; i < Fft::points; ++i) {
        const std::int64_t at = own + i * Fft::threads * stride;
        float2 point = as_complex(load_checked<In>(job, at));
        if constexpr (Paired)
            point.y = load_checked<In>(job, at + hop * stride);
        slots[i * Fft::plane_pitch] = point;
    }
#pragma unroll
    for (int i = 0; i < Fft::points; ++i)
        x[i] = slots[i * Fft::plane_pitch];
}

//! Writes the points from `overlap` on, the first of which is cycle `first`.
template <class Fft, class Out>
__device__ __forceinline__ void store_segment(const fir_job& job,
                                              std::int64_t first,
                                              int branch,
                                              int stride,
                                              int overlap,
                                              const float2 (&y)[Fft::points],
                                              float2* shared,
                                              int thread)
{
    const int hop = Fft::size - overlap;
    const int own = thread - overlap;
    const std::int64_t place = job.place(first, branch);
    if (place >= 0 &&
        job.place(first + (is_paired<Out> ? 2 : 1) * hop - 1, branch) >= 0 &&
        !job.turn.is_active()) {
        Out* to = static_cast<Out*>(job.out) + place + own * stride;
#pragma unroll
        for (int i = 0; i < Fft::points; ++i) {
            if (own + i * Fft::threads < 0)
                continue;
            if constexpr (is_paired<Out>) {
                store_value(to + i * Fft::threads * stride, y[i].x);
                store_value(to + hop * stride + i * Fft::threads * stride, y[i].y);
            } else {
                store_value(to + i * Fft::threads * stride, y[i]);
            }
        }
        return;
    }
    float2* slots = Fft::own_pillar(shared, thread);
#pragma unroll
    for (int i = 0; i < Fft::points; ++i)
        slots[i * Fft::plane_pitch] = y[i];
#pragma unroll 2
    for (int i = divide_up(max(-own, 0), Fft::threads); i < Fft::points; ++i) {
        const std::int64_t cycle = first + own + i * Fft::threads;
        const float2 point = slots[i * Fft::plane_pitch];
        if constexpr (is_paired<Out>) {
            store_checked<Out>(job, cycle, branch, point.x);
            store_checked<Out>(job, cycle + hop, branch, point.y);
        } else {
            store_checked<Out>(job, cycle, branch, point);
        }
    }
}

//! Where the GPU can, brings samples into its cache for a block that will start soon.
template <class In>
__device__ __forceinline__ void
prefetch(const fir_job& job, std::int64_t first, int count)
{
#if __CUDA_ARCH__ >= 900
    constexpr int granule = 16;
    if (threadIdx.x == 0 && first >= granule && first + count <= job.in_size) {
        const auto address =
            __cvta_generic_to_global(static_cast<const In*>(job.in) + first);
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                         round_down(address, granule)),
                     "r"(count * static_cast<int>(sizeof(In))));
    }
#endif
}

//! The remainder and the quotient, for a power of two.
__device__ __forceinline__ int2 deal(int index, int count)
{
    return { index & (count - 1), index >> __popc(count - 1) };
}

/*
 * Overlap-save with no trip to global memory between the transforms.
 *
 * A block owns one segment: it loads the samples, transforms them, multiplies by the
 * taps' spectrum, transforms back and stores what the overlap leaves. In polyphase form
 * it sums the spectra of the sub-filters first, so the inverse runs at the output rate.
 *
 * There one transform's samples lie far apart. So a block does several side by side, of
 * neighbouring sub-streams along y or of neighbouring branches along z, and in the loads
 * and the stores neighbouring threads serve neighbouring transforms.
 */
template <class Fft, class In, class Out, bool Polyphase>
__global__ void __launch_bounds__(Polyphase ? max_threads : Fft::threads,
                                  Polyphase ? max_points / (max_threads * Fft::points)
                                            : Fft::blocks_per_processor)
    filter_fused(const fir_job job, const fused_plan plan)
{
    extern __shared__ float4 shared_pairs[];
    __builtin_assume(threadIdx.x < Fft::threads);
    // In a plain filter these are constants, and most of the code below folds away.
    const int decimation = Polyphase ? plan.shape.decimation : 1;
    const int branches = Polyphase ? plan.shape.branches : 1;
    const unsigned streams = Polyphase ? blockDim.y : 1,
                   rows = Polyphase ? blockDim.z : 1;
    const int stream = Polyphase ? threadIdx.y : 0, row = Polyphase ? threadIdx.z : 0;
    auto* shared = reinterpret_cast<float2*>(shared_pairs) + (stream + row) * plan.pitch;

    const int parts = divide_up(branches, rows), branch = blockIdx.x % parts * rows + row;
    const int hop = Fft::size - plan.overlap, cycles = hop * (is_paired<Out> ? 2 : 1);
    const std::int64_t first = std::int64_t{ blockIdx.x / parts } * cycles;
    const std::int64_t oldest = job.start + (first - plan.overlap) * decimation +
                                (Polyphase ? plan.shape.last_delay() : 0);
    if (decimation == 1 && branch == 0)
        prefetch<In>(job, job.start + first + plan.lookahead * cycles, cycles);

    const auto [column, loader] = deal(stream * Fft::threads + threadIdx.x, streams);
    const int from = column - stream, shift = from * plan.pitch;
    const float4* spectra =
        plan.spectra + min(branch, branches - 1) * decimation * (Fft::size / 2);
    float2 y[Fft::points] = {};
    for (int d = stream; d < decimation + stream; d += streams) {
        if (d > stream)
            __syncthreads();
        // Spare transforms get zeros: a branch around the product would delay its loads.
        float2 x[Fft::points] = {};
        if (d + from < decimation)
            load_segment<Fft, In, is_paired<Out>>(
                job, oldest - d - from, decimation, hop, x, shared + shift, loader);
        Fft::forward(x, shared, plan.twiddles, shift, loader);
        apply_spectrum<Fft, Polyphase>(
            spectra + min(d, decimation - 1) * (Fft::size / 2), x, y);
    }

    if (streams > 1) {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < Fft::points; ++i)
            shared[i * Fft::threads + threadIdx.x] = y[i];
        __syncthreads();
        if (stream > 0)
            return;
        for (unsigned other = 1; other < streams; ++other)
#pragma unroll
            for (int i = 0; i < Fft::points; ++i)
                y[i] = y[i] + shared[other * plan.pitch + i * Fft::threads + threadIdx.x];
    }

    const auto [phase, storer] = deal(row * Fft::threads + threadIdx.x, rows);
    const int to = phase - row;
    const int stride = Polyphase ? static_cast<int>(job.cycle_stride) : 1;
    Fft::inverse(y, shared, plan.twiddles, to * plan.pitch, storer);
    shared += to * plan.pitch;
    if (branch + to < branches)
        store_segment<Fft, Out>(
            job, first, branch + to, stride, plan.overlap, y, shared, storer);
}

template <class Fft>
dim3 block_for(dev::device& gpu, const fir_shape& shape)
{
    const int streams = fused_streams(shape, Fft::size);
    // Where branches are few, a block that is part empty costs more than it gains.
    const int rows = shape.branches < 8 ? std::gcd(shape.branches, 4) : 4;
    unsigned count = streams > 1 || !shape.staggered ? streams : rows;
    // The padding of all transforms together is 16 points.
    const std::size_t memory = dev::limits(gpu).shared_memory - 16 * sizeof(float2);
    while (count > 1 &&
           (count * Fft::size > max_points || count * Fft::shared_bytes > memory))
        count /= 2;
    return streams > 1 ? dim3(Fft::threads, count) : dim3(Fft::threads, 1, count);
}

template <class Fft, bool Polyphase>
class fused_engine final : public fir_engine
{
public:
    fused_engine(dev::device& gpu, const fir_design& design)
        : d_twiddles(gpu, Fft::twiddle_table()),
          d_spectra(gpu, design.polyphase_taps(Fft::size, 1.0f / Fft::size)),
          d_block(block_for<Fft>(gpu, design.shape)),
          d_plan{ design.shape,
                  fused_overlap(design.shape),
                  // Much further ahead, lines are evicted before they are used.
                  dev::limits(gpu).multiprocessors * Fft::blocks_per_processor * 3 / 10 /
                      design.shape.branches,
                  // The transforms in half a warp start in different banks.
                  static_cast<int>(Fft::points * Fft::plane_pitch +
                                   16 / (d_block.y * d_block.z) % 16),
                  d_twiddles.data(),
                  reinterpret_cast<const float4*>(d_spectra.data()) },
          d_kernel(with_sample_types(design.shape, [](auto in, auto out) -> kernel_type {
              return filter_fused<Fft, decltype(in), decltype(out), Polyphase>;
          }))
    {
        dev::allow_all_shared_memory(gpu, d_kernel);
        dev::allow_all_shared_memory(gpu, transform_taps<Fft>);
        const auto stream = gpu.make_stream();
        make_spectra<Fft>(dev::as_float2(d_spectra.data()),
                          d_spectra.size() / Fft::size,
                          d_twiddles.data(),
                          *stream);
        stream->synchronize();
    }

    void run(const fir_job& job, dev::stream& stream) override
    {
        const int cycles =
            (Fft::size - d_plan.overlap) * (d_plan.shape.is_real() ? 2 : 1);
        const auto blocks = static_cast<unsigned>(
            divide_up(job.cycles, cycles) * divide_up(d_plan.shape.branches, d_block.z));
        const std::size_t shared = d_block.y * d_block.z * d_plan.pitch * sizeof(float2);
        dev::launch(d_kernel, { blocks, d_block, shared }, stream, job, d_plan);
    }

private:
    using kernel_type = void (*)(fir_job, fused_plan);

    const dev::array<float4> d_twiddles;
    const dev::array<std::complex<float>> d_spectra;
    const dim3 d_block;
    const fused_plan d_plan;
    const kernel_type d_kernel;
};

bool is_polyphase(const fir_shape& shape)
{
    return shape.decimation > 1 || shape.branches > 1;
}

//! Calls `action(Fft{}, polyphase)` for each transform that serves \p shape.
template <class Action>
void for_each_transform(const fir_shape& shape, Action action)
{
    if (is_polyphase(shape)) {
        action(block_fft<8, 8, 8, 32>{}, std::true_type{});
        action(block_fft<16, 8, 8, 16>{}, std::true_type{});
        action(block_fft<16, 16, 8, 8>{}, std::true_type{});
        action(block_fft<16, 16, 16, 4>{}, std::true_type{});
    } else {
        action(block_fft<16, 16, 16, 4>{}, std::false_type{});
        action(block_fft<32, 16, 16, 2>{}, std::false_type{});
        action(block_fft<32, 32, 16, 1>{}, std::false_type{});
    }
}

} // namespace

// More of them read wider spans, but all except one are idle during the inverse.
int fused_streams(const fir_shape& shape, int transform)
{
    const int decimation = shape.decimation;
    const int wanted = decimation >= 32  ? 8
                       : decimation >= 8 ? 4
                       : decimation >= 4 ? 2
                                         : 1;
    return std::clamp(max_points / transform, 1, wanted);
}

std::vector<int> fused_transforms(dev::device& gpu, const fir_shape& shape)
{
    std::vector<int> sizes;
    for_each_transform(shape, [&](auto fft, auto /*polyphase*/) {
        if (fft.shared_bytes <= dev::limits(gpu).shared_memory)
            sizes.push_back(fft.size);
    });
    return sizes;
}

std::unique_ptr<fir_engine>
make_fused_cuda(dev::device& gpu, const fir_design& design, int transform)
{
    std::unique_ptr<fir_engine> engine;
    for_each_transform(design.shape, [&](auto fft, auto polyphase) {
        if (fft.size == transform)
            engine =
                std::make_unique<fused_engine<decltype(fft), decltype(polyphase)::value>>(
                    gpu, design);
    });
    return engine;
}

} // namespace gr::gpudsp
