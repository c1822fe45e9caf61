// SPDX-License-Identifier: GPL-3.0-or-later

// Overlap-save on cuFFT, for filters too long for the fused kernel and for channel banks.
// The input's sub-streams are transformed once, and every branch uses their spectra.

#include "device/cuda.cuh"
#include "fft/cufft_plan.h"
#include "filter/fir_engines_cuda.h"
#include "filter/samples.cuh"
#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int warp = 32;
constexpr int segments_per_thread = 4;

// A round of kernels works on about this many points: enough to hide their launches.
constexpr std::int64_t round_points = 1 << 21;

__host__ __device__ int rows_together(int decimation) { return decimation >= 8 ? 8 : 1; }

struct spectral_round {
    fir_shape shape;
    int size;           //!< Points per transform.
    int overlap;        //!< Points at its start that give no output.
    int segments;       //!< Transforms of each sub-stream in this round.
    std::int64_t first; //!< The first cycle.

    //! The cycle at a point of a segment. A real signal has a second one `hop()` later.
    __device__ std::int64_t cycle(int segment, int point, bool paired) const
    {
        return first + std::int64_t{ segment } * hop() * (paired ? 2 : 1) + point -
               overlap;
    }
    __host__ __device__ int hop() const { return size - overlap; }
};

// A thread owns one point of x[segment][sub-stream][point]. A few neighbours own the same
// point of neighbouring sub-streams, so that both the reads and the writes fill sectors.
template <class In, bool Paired>
__global__ void gather(const fir_job job, const spectral_round round, float2* x)
{
    const int decimation = round.shape.decimation;
    const int together = rows_together(decimation);
    const int task = (blockIdx.x * threads + threadIdx.x) / together;
    const int row = task / round.size * together + threadIdx.x % together;
    const int index = row * round.size + task % round.size;
    if (row >= round.segments * decimation)
        return;
    const std::int64_t at =
        job.start + round.shape.last_delay() - row % decimation +
        round.cycle(row / decimation, index % round.size, Paired) * decimation;
    float2 point = as_complex(load_checked<In>(job, at));
    if constexpr (Paired)
        point.y = load_checked<In>(job, at + std::int64_t{ round.hop() } * decimation);
    x[index] = point;
}

/*
 * y[segment][branch] is the sum over sub-streams of x[segment][d] h[branch][d]. A thread
 * owns one bin of one branch in a few segments, which share each h. The warps of a block
 * own different branches, if there are several, and share each x through the cache.
 */
template <class Total>
__global__ void multiply_spectra(const spectral_round round,
                                 const float2* __restrict__ x,
                                 const float2* __restrict__ h,
                                 float2* __restrict__ y)
{
    const int decimation = round.shape.decimation;
    const int branches = round.shape.branches;
    const int task = blockIdx.x * (threads / warp) + threadIdx.x / warp;
    const int branch = task % branches;
    const int bin = task / branches * warp + threadIdx.x % warp;
    const int first = blockIdx.y * segments_per_thread;
    if (bin >= round.size)
        return;

    Total totals[segments_per_thread] = {};
    for (int group = 0; group < decimation; group += substreams_per_sum) {
        const int end = min(group + substreams_per_sum, decimation);
        float2 sums[segments_per_thread] = {};
#pragma unroll 4
        for (int d = group; d < end; ++d) {
            const float2 response =
                h[(std::int64_t{ branch } * decimation + d) * round.size + bin];
#pragma unroll
            for (int s = 0; s < segments_per_thread; ++s)
                if (first + s < round.segments)
                    sums[s] =
                        multiply_add(x[((first + s) * decimation + d) * round.size + bin],
                                     response,
                                     sums[s]);
        }
#pragma unroll
        for (int s = 0; s < segments_per_thread; ++s)
            totals[s] = { totals[s].x + sums[s].x, totals[s].y + sums[s].y };
    }
#pragma unroll
    for (int s = 0; s < segments_per_thread; ++s)
        if (first + s < round.segments)
            y[((first + s) * branches + branch) * round.size + bin] =
                make_float2(totals[s].x, totals[s].y);
}

// A thread owns one point of y[segment][branch][point].
template <class Out>
__global__ void scatter(const fir_job job, const spectral_round round, const float2* y)
{
    constexpr bool paired = is_paired<Out>;
    const int index = blockIdx.x * threads + threadIdx.x;
    const int row = index / round.size, point = index % round.size;
    if (row >= round.segments * round.shape.branches || point < round.overlap)
        return;
    const int branch = row % round.shape.branches;
    const std::int64_t cycle = round.cycle(row / round.shape.branches, point, paired);
    if constexpr (paired) {
        store_checked<Out>(job, cycle, branch, y[index].x);
        store_checked<Out>(job, cycle + round.hop(), branch, y[index].y);
    } else {
        store_checked<Out>(job, cycle, branch, y[index]);
    }
}

using spectrum_array = dev::array<std::complex<float>>;

float2* points_of(const spectrum_array& array)
{
    return reinterpret_cast<float2*>(array.data());
}

dev::launch_shape one_thread_each(std::int64_t work)
{
    return dev::cover(work, threads, threads);
}

template <class In, class Out>
class spectral_engine final : public fir_engine
{
public:
    spectral_engine(dev::device& gpu, const fir_design& design, int size)
        : d_shape(design.shape),
          d_size(size),
          d_segments(static_cast<int>(std::max<std::int64_t>(
              1, round_points / size / std::max(d_shape.decimation, d_shape.branches)))),
          d_responses(gpu, design.polyphase_taps(size, 1.0f / static_cast<float>(size))),
          d_x(spectrum_array::zeros(
              gpu, std::size_t{ 1 } * d_segments * d_shape.decimation * size)),
          d_y(spectrum_array::zeros(
              gpu, std::size_t{ 1 } * d_segments * d_shape.branches * size)),
          d_forward(gpu, size, d_segments * d_shape.decimation),
          d_inverse(gpu, size, d_segments * d_shape.branches)
    {
        const cufft_plan all_taps(gpu, size, d_shape.branches * d_shape.decimation);
        const auto stream = gpu.make_stream();
        all_taps.forward(d_responses.data(), *stream);
        stream->synchronize();
    }

    // A short round still transforms all segments. What the others hold is never used.
    void run(const fir_job& job, dev::stream& stream) override
    {
        constexpr bool paired = is_paired<Out>;
        spectral_round round{ d_shape, d_size, d_shape.polyphase_length() - 1, 0, 0 };
        const std::int64_t cycles = round.hop() * (paired ? 2 : 1);
        for (; round.first < job.cycles; round.first += round.segments * cycles) {
            round.segments = static_cast<int>(std::min<std::int64_t>(
                d_segments, divide_up(job.cycles - round.first, cycles)));
            const std::int64_t points = std::int64_t{ round.segments } * d_size;
            const int rows = round_up(round.segments * d_shape.decimation,
                                      rows_together(d_shape.decimation));
            auto products = one_thread_each(std::int64_t{ round_up(d_size, warp) } *
                                            d_shape.branches);
            products.grid.y = divide_up(round.segments, segments_per_thread);

            dev::launch(gather<In, paired>,
                        one_thread_each(std::int64_t{ rows } * d_size),
                        stream,
                        job,
                        round,
                        points_of(d_x));
            d_forward.forward(d_x.data(), stream);
            dev::launch(d_shape.decimation > substreams_per_sum
                            ? multiply_spectra<double2>
                            : multiply_spectra<float2>,
                        products,
                        stream,
                        round,
                        points_of(d_x),
                        points_of(d_responses),
                        points_of(d_y));
            d_inverse.inverse(d_y.data(), stream);
            dev::launch(scatter<Out>,
                        one_thread_each(points * d_shape.branches),
                        stream,
                        job,
                        round,
                        points_of(d_y));
        }
    }

private:
    const fir_shape d_shape;
    const int d_size;
    const int d_segments;
    const spectrum_array d_responses, d_x, d_y;
    const cufft_plan d_forward, d_inverse;
};

} // namespace

std::unique_ptr<fir_engine>
make_spectral_cuda(dev::device& gpu, const fir_design& design, int transform)
{
    return with_sample_types(
        design.shape, [&](auto in, auto out) -> std::unique_ptr<fir_engine> {
            return std::make_unique<spectral_engine<decltype(in), decltype(out)>>(
                gpu, design, transform);
        });
}

} // namespace gr::gpudsp
