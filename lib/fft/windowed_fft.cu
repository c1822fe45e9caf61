// SPDX-License-Identifier: GPL-3.0-or-later

// A kernel that applies a window and transforms, in one pass over global memory.
//
// A thread block holds a tile of whole rows in shared memory. Each pass is one stage of a
// mixed-radix FFT, done in place, with one butterfly per thread at a time. The first pass
// reads global memory, and the last writes it in natural order.

#include "device/cuda.cuh"
#include "fft/butterfly.cuh"
#include "fft/fft.h"

namespace gr::gpudsp {
namespace {

constexpr int max_radix = 20;
constexpr int max_twiddled_radix = 16;
constexpr int max_passes = 5;
constexpr int max_threads = 1024;
constexpr int points_per_prefetch = 8;

//! The first pass has no twiddles, which leaves registers for larger radices.
__host__ __device__ constexpr bool is_radix(int radix, bool is_first)
{
    int rest = radix;
    for (int factor = 2; factor <= 5; ++factor)
        while (rest % factor == 0)
            rest /= factor;
    return rest == 1 && radix <= (is_first ? max_radix : max_twiddled_radix);
}

//! Divides by multiplying. The dividend times the divisor must be under 2^31.
struct divisor {
    unsigned value = 1, magic = 0;

    divisor() = default;
    explicit divisor(unsigned by) : value(by), magic(((1U << 31) - 1) / by + 1) {}

    //! The quotient and the remainder.
    __device__ uint2 split(unsigned dividend) const
    {
        const unsigned quotient = __umulhi(2 * dividend, magic);
        return { quotient, dividend - quotient * value };
    }
};

struct pass {
    int radix;
    int stride;          //!< Between a butterfly's points in shared memory.
    divisor butterflies; //!< Per row.
    divisor bins;        //!< The size of the transforms that earlier passes have done.
    // For each of those bins:
    const float4* twiddles;
    const int* offsets; //!< Of its first point, within a row in shared memory.
};

struct layout {
    int size;
    unsigned tile_rows;
    int row_pitch;              //!< In shared memory.
    unsigned prefetch_distance; //!< In points.
    int pass_count;
    pass passes[max_passes];
};

//! As fft_job.
struct job {
    const float2* in;
    float2* out;
    unsigned rows;
    const float* window;
    int rotation;
    const float2* phasors;
    float sign; //!< -1 for an inverse: a forward transform between two conjugations.
};

//! One thread block's part of a job.
class tile
{
public:
    __device__ tile(const layout& shape, const job& work, float2* shared)
        : d_shape(shape),
          d_job(work),
          d_shared(shared),
          d_origin(std::size_t{ blockIdx.x } * shape.tile_rows * shape.size),
          d_rows(min(shape.tile_rows, work.rows - blockIdx.x * shape.tile_rows))
    {
    }

    __device__ __forceinline__ void first_pass(const pass& now) const
    {
        for_each_butterfly<true>(now, [&](auto& x, unsigned row, unsigned butterfly) {
            constexpr int radix = sizeof x / sizeof *x;
            const float2* in = d_job.in + d_origin + row * d_shape.size;
            const unsigned stride = d_shape.size / radix;
#pragma unroll
            for (int n = 0; n < radix; ++n) {
                const unsigned at = butterfly + n * stride + d_job.rotation;
                x[n] = __ldg(in + min(at, at - d_shape.size));
            }
#pragma unroll
            for (int n = 0; n < radix; ++n) {
                const float weight = __ldg(d_job.window + butterfly + n * stride);
                x[n] = { x[n].x * weight, x[n].y * weight * d_job.sign };
            }
            if (radix % 2 == 1 && d_job.phasors) {
#pragma unroll
                for (int n = 0; n < radix; ++n)
                    x[n] = x[n] * __ldg(d_job.phasors + butterfly + n * stride);
            }
            dft(x);
            store(x, d_shared + row * d_shape.row_pitch + butterfly, now.stride);
        });
    }

    /*!
     * Prefetches a later tile into the L2 cache. Few blocks are resident at a time, and
     * each reads only at its start, so global memory would otherwise be idle.
     */
    __device__ __forceinline__ void prefetch() const
    {
        const unsigned count = d_rows * d_shape.size;
        const std::size_t first = d_origin + d_shape.prefetch_distance;
        if (first + count > std::size_t{ d_job.rows } * d_shape.size)
            return;
#pragma unroll 1
        for (unsigned i = threadIdx.x * points_per_prefetch; i < count;
             i += blockDim.x * points_per_prefetch)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(d_job.in + first + i));
    }

    __device__ __forceinline__ void middle_pass(const pass& now) const
    {
        for_each_butterfly(now, [&](auto& x, unsigned row, unsigned butterfly) {
            const auto [offset, bin] = now.bins.split(butterfly);
            float2* points = points_of(now, row, bin) + offset;
            load(x, points, now.stride);
            dft(x, now.twiddles + bin);
            store(x, points, now.stride);
        });
    }

    __device__ __forceinline__ void last_pass(const pass& now) const
    {
        for_each_butterfly(now, [&](auto& x, unsigned row, unsigned bin) {
            constexpr int radix = sizeof x / sizeof *x;
            load(x, points_of(now, row, bin), 1);
            dft(x, now.twiddles + bin);
#pragma unroll
            for (int k = 0; k < radix; ++k)
                x[k].y *= d_job.sign;
            store(x,
                  d_job.out + d_origin + (row * d_shape.size + bin),
                  now.butterflies.value);
        });
    }

private:
    //! Calls `action(points, row, butterfly)` for this thread's share of a pass.
    template <bool IsFirst = false, int Radix = 2, class Action>
    __device__ __forceinline__ void for_each_butterfly(const pass& now,
                                                       Action action) const
    {
        if constexpr (is_radix(Radix, IsFirst)) {
            if (now.radix == Radix) {
                // Not d_rows here: with that bound, the kernel spills registers.
                const unsigned count = now.butterflies.value * d_shape.tile_rows;
#pragma unroll 1
                for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
                    const uint2 parts = now.butterflies.split(i);
                    float2 points[Radix];
                    if (parts.x < d_rows)
                        action(points, parts.x, parts.y);
                }
                return;
            }
        }
        if constexpr (Radix < max_radix)
            for_each_butterfly<IsFirst, Radix + 1>(now, action);
    }

    __device__ float2* points_of(const pass& now, unsigned row, unsigned bin) const
    {
        return d_shared + row * d_shape.row_pitch + __ldg(now.offsets + bin);
    }

    template <int Radix>
    static __device__ __forceinline__ void
    load(float2 (&x)[Radix], const float2* from, int stride)
    {
#pragma unroll
        for (int n = 0; n < Radix; ++n)
            x[n] = from[n * stride];
    }

    template <int Radix>
    static __device__ __forceinline__ void
    store(const float2 (&x)[Radix], float2* to, int stride)
    {
#pragma unroll
        for (int n = 0; n < Radix; ++n)
            to[n * stride] = x[n];
    }

    const layout& d_shape;
    const job& d_job;
    float2* const d_shared;
    const std::size_t d_origin; //!< The index of the tile's first point.
    const unsigned d_rows;
};

__global__ void __launch_bounds__(max_threads)
    transform_rows(const layout shape, const job work)
{
    extern __shared__ float2 shared[];
    const tile own(shape, work, shared);
    own.first_pass(shape.passes[0]);
    own.prefetch();
    __syncthreads();
    for (int middle = 1; middle < shape.pass_count - 1; ++middle) {
        own.middle_pass(shape.passes[middle]);
        __syncthreads();
    }
    own.last_pass(shape.passes[shape.pass_count - 1]);
}

constexpr int warp = 32;
constexpr int usual_threads = 256, max_usual_size = 8192;
constexpr int tile_points = 2048; // Shorter rows share a tile of about this size.
// Tiles prefetch one part in this many of the cache ahead. Further ahead, lines are
// evicted before they are used.
constexpr int prefetch_divisor = 8;

//! \p count descending radices up to \p largest, as equal as possible; or none.
std::vector<int> radices_of(int size, int count, bool is_first, int largest)
{
    std::vector<int> best;
    for (int radix = largest; radix >= 2; --radix) {
        if (size % radix != 0 || !is_radix(radix, is_first))
            continue;
        if (count == 1)
            return radix == size ? std::vector{ radix } : best;
        std::vector<int> rest = radices_of(size / radix, count - 1, false, radix);
        if (!rest.empty() && (best.empty() || rest.back() > best.back())) {
            rest.insert(rest.begin(), radix);
            best = rest;
        }
    }
    return best;
}

//! How a thread block holds rows of one size.
struct tiling {
    std::vector<int> radices;
    int size;

    int rows() const { return std::max((tile_points + size / 2) / size, 1); }
    //! Odd, so that threads which step by planes have no bank conflicts.
    int plane_pitch() const { return size / radices[0] | 1; }
    int row_pitch() const { return radices[0] * plane_pitch(); }
    std::size_t shared_bytes() const { return sizeof(float2) * rows() * row_pitch(); }

    unsigned threads(std::size_t shared_memory) const
    {
        // A thread takes one butterfly of a large radix, or two of a small one.
        const int points = radices[0] * (radices[0] < 12 ? 2 : 1);
        // Rounded up, or a few threads would make the whole block wait for one more read.
        const int wanted = round_up(divide_up(rows() * size, points), warp);
        // Several small blocks hide each other's barriers, if they fit.
        const int limit = size <= max_usual_size                ? usual_threads
                          : 2 * shared_bytes() <= shared_memory ? max_threads / 2
                                                                : max_threads;
        return round_up(divide_up(wanted, divide_up(wanted, limit)), warp);
    }
};

class windowed_engine final : public fft_engine
{
public:
    windowed_engine(dev::device& gpu, const tiling& tiles, bool forward)
        : d_sign(forward ? 1 : -1),
          d_threads(tiles.threads(dev::limits(gpu).shared_memory)),
          d_shared_bytes(tiles.shared_bytes()),
          d_layout{ tiles.size,
                    static_cast<unsigned>(tiles.rows()),
                    tiles.row_pitch(),
                    static_cast<unsigned>(dev::limits(gpu).l2_cache / prefetch_divisor /
                                          sizeof(float2)),
                    0,
                    {} }
    {
        dev::allow_all_shared_memory(gpu, transform_rows);
        std::vector<int> offsets{ 0 };
        for (const int radix : tiles.radices) {
            const int bins = static_cast<int>(offsets.size());
            const int stride =
                bins == 1 ? tiles.plane_pitch() : tiles.size / bins / radix;
            d_twiddles.emplace_back(gpu, twiddles_of(bins, radix));
            d_offsets.emplace_back(gpu, offsets);
            d_layout.passes[d_layout.pass_count++] = { radix,
                                                       stride,
                                                       divisor(tiles.size / radix),
                                                       divisor(bins),
                                                       d_twiddles.back().data(),
                                                       d_offsets.back().data() };
            for (int bin = bins; bin < bins * radix; ++bin)
                offsets.push_back(offsets[bin - bins] + stride);
        }
    }

    void run(const fft_job& work, dev::stream& stream) override
    {
        const auto rows = static_cast<unsigned>(work.rows);
        const float2 *in = dev::as_float2(work.in),
                     *phasors = dev::as_float2(work.phasors);
        float2* out = dev::as_float2(work.out);
        const job all{ in, out, rows, work.window, work.rotation, phasors, d_sign };
        const unsigned blocks = divide_up(rows, d_layout.tile_rows);
        dev::launch(
            transform_rows, { blocks, d_threads, d_shared_bytes }, stream, d_layout, all);
    }

private:
    static std::vector<float4> twiddles_of(int bins, int radix)
    {
        std::vector<float4> table(bins);
        for (int i = 0; i < bins; ++i)
            table[i] = twiddles<max_twiddled_radix>::entry_for(1.0 * i / bins / radix);
        return table;
    }

    const float d_sign;
    const unsigned d_threads;
    const std::size_t d_shared_bytes;
    layout d_layout;
    std::vector<dev::array<float4>> d_twiddles;
    std::vector<dev::array<int>> d_offsets;
};

} // namespace

std::unique_ptr<fft_engine> make_windowed_fft_cuda(dev::device& gpu,
                                                   const fft_design& design)
{
    tiling tiles{ {}, design.size };
    for (int count = 2; count <= max_passes && tiles.radices.empty(); ++count)
        tiles.radices = radices_of(design.size, count, true, max_radix);
    if (tiles.radices.empty() || tiles.shared_bytes() > dev::limits(gpu).shared_memory)
        return nullptr;
    return std::make_unique<windowed_engine>(gpu, tiles, design.forward);
}

} // namespace gr::gpudsp
