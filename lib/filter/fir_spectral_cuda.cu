// SPDX-License-Identifier: GPL-3.0-or-later

// Overlap-save on cuFFT, for filters too long for the fused kernel and for channel banks.
// The input's sub-streams are transformed once, and every branch uses their spectra.

#include "device/cuda.cuh"
#include "fft/cufft_plan.h"
#include "filter/fir_engines.h"
#include "filter/samples.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int points_per_thread = 8;

// A tile of the product is this many bins of a square of segments and branches.
constexpr int tile_bins = 8;
constexpr int tile_side = 16;
constexpr int tile_threads = tile_bins * tile_side;
constexpr int depth = 16; // Sub-streams in shared memory at a time.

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

// A thread owns a few points of x[segment][sub-stream][point]. Its neighbours own the
// same points of neighbouring sub-streams, so that reads and writes both fill sectors.
template <class In, bool Paired>
__global__ void gather(const fir_job job, const spectral_round round, float2* x)
{
    const int decimation = round.shape.decimation;
    const int together = rows_together(decimation), step = round.size / points_per_thread;
    const int task = (blockIdx.x * threads + threadIdx.x) / together;
    const int row = task / step * together + threadIdx.x % together, point = task % step;
    if (row >= round.segments * decimation)
        return;
    std::int64_t at = job.start + round.shape.last_delay() - row % decimation +
                      round.cycle(row / decimation, point, Paired) * decimation;
    float2 points[points_per_thread];
#pragma unroll
    for (int i = 0; i < points_per_thread; ++i, at += step * decimation) {
        points[i] = as_complex(load_checked<In>(job, at));
        if constexpr (Paired)
            points[i].y = load_checked<In>(job, at + round.hop() * decimation);
    }
#pragma unroll
    for (int i = 0; i < points_per_thread; ++i)
        x[row * round.size + point + i * step] = points[i];
}

// y[segment][branch] is the sum of x[segment][d] h[branch][d]. A thread owns one bin.
__global__ void
multiply_spectra(const spectral_round round, const float2* x, const float2* h, float2* y)
{
    const int decimation = round.shape.decimation, branches = round.shape.branches;
    const int index = blockIdx.x * threads + threadIdx.x, row = index / round.size;
    if (row >= round.segments * branches)
        return;
    x += row / branches * decimation * round.size + index % round.size;
    h += row % branches * decimation * round.size + index % round.size;
    float2 sum{};
#pragma unroll 8
    for (int d = 0; d < decimation; ++d)
        sum = multiply_add(x[d * round.size], h[d * round.size], sum);
    y[index] = sum;
}

/*
 * The same for many sub-streams, as a product of matrices for each bin. A block owns a
 * tile, and a thread 4 x 4 sums of it. While they work on some sub-streams in shared
 * memory, the next ones are on their way into registers.
 */
template <class Total>
__global__ void __launch_bounds__(tile_threads, 2) multiply_tiles(
    const spectral_round round, const float2* x, const float2* h, float2* y)
{
    __shared__ float2 xs[depth][tile_side][tile_bins], hs[depth][tile_side][tile_bins];
    const int decimation = round.shape.decimation, branches = round.shape.branches;
    const int first_bin = blockIdx.x * tile_bins, first_segment = blockIdx.y * tile_side;
    const int first_branch = blockIdx.z * tile_side;
    const int row = threadIdx.x / tile_bins, column = threadIdx.x % tile_bins;
    x += min(first_segment + row, round.segments - 1) * decimation * round.size +
         first_bin + column;
    h += min(first_branch + row, branches - 1) * decimation * round.size + first_bin +
         column;
    // A warp owns 8 x 8 sums, and a thread every other one each way: neighbours that read
    // the same value halve the load on shared memory.
    const int bin = threadIdx.x / 4 % tile_bins;
    const int b = threadIdx.x % 2 + threadIdx.x / 32 % 2 * 8;
    const int s = threadIdx.x / 2 % 2 + threadIdx.x / 64 * 8;

    float2 next_x[depth], next_h[depth], sums[16] = {};
    Total totals[16] = {};
    for (int done = -depth; done < decimation; done += depth) {
#pragma unroll
        for (int i = 0; i < depth; ++i, x += round.size, h += round.size) {
            const bool exists = i < decimation - done - depth;
            next_x[i] = exists ? __ldg(x) : float2{};
            next_h[i] = exists ? __ldg(h) : float2{};
        }
        if (done >= 0 && first_segment + s / 8 * 8 < round.segments &&
            first_branch + b / 8 * 8 < branches)
#pragma unroll
            for (int d = 0; d < depth; ++d)
#pragma unroll
                for (int i = 0; i < 16; ++i)
                    sums[i] = multiply_add(
                        xs[d][s + i / 4 * 2][bin], hs[d][b + i % 4 * 2][bin], sums[i]);
        if (done % substreams_per_sum == 0)
#pragma unroll
            for (int i = 0; i < 16; ++i) {
                totals[i] = { totals[i].x + sums[i].x, totals[i].y + sums[i].y };
                sums[i] = {};
            }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < depth; ++i) {
            xs[i][row][column] = next_x[i];
            hs[i][row][column] = next_h[i];
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 16; ++i)
        if (const int segment = first_segment + s + i / 4 * 2,
            branch = first_branch + b + i % 4 * 2;
            segment < round.segments && branch < branches)
            y[(segment * branches + branch) * round.size + first_bin + bin] =
                make_float2(totals[i].x + sums[i].x, totals[i].y + sums[i].y);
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
          d_x(dev::array<iq>::zeros(gpu, d_segments * d_shape.decimation * size)),
          d_y(dev::array<iq>::zeros(gpu, d_segments * d_shape.branches * size)),
          d_forward(gpu, size, d_segments * d_shape.decimation),
          d_inverse(gpu, size, d_segments * d_shape.branches)
    {
        const cufft_plan all_taps(gpu, size, d_shape.branches * d_shape.decimation);
        const auto stream = gpu.make_stream();
        all_taps.transform(
            as_iq(d_responses.data()), as_iq(d_responses.data()), true, *stream);
        stream->synchronize();
    }

    // A short round still transforms all segments. What the others hold is never used.
    void run(const fir_job& job, dev::stream& stream) override
    {
        constexpr bool paired = is_paired<Out>;
        spectral_round round{ d_shape, d_size, d_shape.polyphase_length() - 1, 0, 0 };
        const std::int64_t cycles = round.hop() * (paired ? 2 : 1);
        float2 *x = dev::as_float2(d_x.data()), *y = dev::as_float2(d_y.data()),
               *h = dev::as_float2(d_responses.data());
        const auto by_tiles = d_shape.decimation > substreams_per_sum
                                  ? multiply_tiles<double2>
                                  : multiply_tiles<float2>;
        for (; round.first < job.cycles; round.first += round.segments * cycles) {
            round.segments = static_cast<int>(std::min<std::int64_t>(
                d_segments, divide_up(job.cycles - round.first, cycles)));
            const std::int64_t points = std::int64_t{ round.segments } * d_size;
            const int rows = round_up(round.segments * d_shape.decimation,
                                      rows_together(d_shape.decimation));
            const dim3 tiles(d_size / tile_bins,
                             divide_up(round.segments, tile_side),
                             divide_up(d_shape.branches, tile_side));
            const auto reads =
                           dev::cover(std::int64_t{ rows } * d_size / points_per_thread,
                                      threads,
                                      threads),
                       writes = dev::cover(points * d_shape.branches, threads, threads);

            dev::launch(gather<In, paired>, reads, stream, job, round, x);
            d_forward.transform(d_x.data(), d_x.data(), true, stream);
            if (multiplies_tiles(d_shape))
                dev::launch(by_tiles, { tiles, tile_threads }, stream, round, x, h, y);
            else
                dev::launch(multiply_spectra, writes, stream, round, x, h, y);
            d_inverse.transform(d_y.data(), d_y.data(), false, stream);
            dev::launch(scatter<Out>, writes, stream, job, round, y);
        }
    }

private:
    const fir_shape d_shape;
    const int d_size;
    const int d_segments;
    const dev::array<std::complex<float>> d_responses;
    const dev::array<iq> d_x, d_y;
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

static constexpr unsigned mixed_outputs = 64, mixed_channels = 4; // By one block.

// A thread owns one output. Its neighbours own the same one of a few more channels, so
// that the writes fill sectors in a vector as well as on ports.
static __global__ void mix_channels(const mixer_job job)
{
    const std::int64_t index = std::int64_t{ blockIdx.x } * mixed_outputs + threadIdx.y;
    const unsigned channel = blockIdx.y * mixed_channels + threadIdx.x;
    const channel_outlet outlet = job.outlets[channel];
    if (index >= job.count || !outlet.out)
        return;
    const float2 y = dev::as_float2(job.rows)[channel * job.pitch + index];
    dev::as_float2(outlet.out)[index * job.out_stride] =
        y * phasor(outlet.turn.at(index));
}

void run_on_cuda(const mixer_job& job, dev::stream& stream)
{
    dim3 grid(divide_up(job.count, mixed_outputs), 0);
    while (grid.y * mixed_channels < job.outlets.size() &&
           job.outlets[grid.y * mixed_channels].out)
        ++grid.y;
    dev::launch(mix_channels, { grid, { mixed_channels, mixed_outputs } }, stream, job);
}

} // namespace gr::gpudsp
