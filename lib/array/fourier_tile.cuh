// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A kernel that weighs and transforms lines of any length with small factors.
//
// A block owns a tile: several lines, which it holds in shared memory. Each pass
// transforms one digit of the points' numbers in place, a thread owning one butterfly at
// a time. The first pass reads the GPU's memory and the last writes it, in the bins'
// order.

#include "array/small_dft.cuh"

namespace gr::gpudsp::fourier_tile {

constexpr int max_radix = 16;
//! The wide kernel has twice the registers for each thread, and odd radices up to this.
constexpr int max_wide_radix = 31;
constexpr int max_passes = 5;
constexpr int prefetched_points = 8; //!< By one instruction.

constexpr int max_threads(bool is_wide) { return is_wide ? 512 : 1024; }

__host__ __device__ constexpr bool is_radix(int radix, bool weighs, bool is_wide)
{
    if (radix <= max_radix)
        return radix >= 2;
    // A pass that weighs has no twiddles, and so has registers to spare.
    if (radix == 18 || radix == 20)
        return weighs;
    return is_wide && radix <= max_wide_radix && radix % 2 == 1;
}

//! Divides by multiplying, where the dividend times the value is under 2^31.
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
    int step;            //!< Between a butterfly's points in shared memory.
    divisor butterflies; //!< Of a line.
    divisor begun;       //!< The bins that the passes before have told apart.
    // For each of those bins, or in a first pass for each line of a row:
    const float4* twiddles;
    const int* places; //!< Of its first point, in a line in shared memory.
};

/*!
 * A row of `size` points is `woven` lines, whose points alternate: its columns, as a
 * matrix. A long row takes two stages. The first weighs it, and leaves its lines' bins
 * line after line. The second, which `completes` it, applies twiddles and works in place.
 */
struct layout {
    int size, woven, line_length;
    bool completes;
    divisor lines; //!< Of a tile.
    divisor tiles; //!< Of a row, or 1.
    int line_pitch;
    unsigned ahead; //!< The points from a tile to the one that it prefetches.
    int pass_count;
    pass passes[max_passes];
};

struct job {
    const float2* in;
    float2* out;
    unsigned rows;
    const float* weights;
    int rotation;
    const float2* turns;     //!< Or null. Only for an odd size.
    float in_sign, out_sign; //!< An inverse is a transform between two conjugations.
};

//! A block's part of a job. A tile has several rows, or several lines of one.
template <bool IsWide>
class tile
{
public:
    __device__ tile(const layout& shape, const job& work, float2* shared)
        : d_shape(shape), d_job(work), d_shared(shared)
    {
        const unsigned maximum = shape.lines.value;
        const uint2 parts = shape.tiles.split(blockIdx.x);
        const unsigned row = is_woven() ? parts.x : parts.x * maximum;
        d_origin = std::size_t{ row } * shape.size;
        d_first_line = parts.y * maximum;
        d_lines = min(maximum, is_woven() ? shape.woven - d_first_line : work.rows - row);
    }

    //! Calls `action(points, line, butterfly)` for this thread's share of a pass.
    template <bool Weighs = false, int Radix = 2, class Action>
    __device__ __forceinline__ void
    share_out(const pass& now, bool is_across, Action action) const
    {
        if constexpr (is_radix(Radix, Weighs, IsWide)) {
            if (now.radix == Radix)
                return take_butterflies<Radix>(now, is_across, action);
        }
        if constexpr (Radix < max_wide_radix)
            share_out<Weighs, Radix + 1>(now, is_across, action);
    }

    __device__ __forceinline__ void read(const pass& now) const
    {
        const auto weigh = [&](auto& x, unsigned line, unsigned butterfly) {
            constexpr int radix = sizeof x / sizeof *x;
            const float2* row =
                d_job.in + d_origin + (is_woven() ? 0 : line * d_shape.size);
            const unsigned first =
                is_woven() ? d_first_line + line + butterfly * d_shape.woven : butterfly;
            const unsigned step = d_shape.size / radix;
#pragma unroll
            for (int n = 0; n < radix; ++n) {
                const unsigned at = first + n * step + d_job.rotation;
                x[n] = __ldg(row + min(at, at - d_shape.size));
            }
#pragma unroll
            for (int n = 0; n < radix; ++n) {
                const float weight = __ldg(d_job.weights + first + n * step);
                x[n] = { x[n].x * weight, x[n].y * weight * d_job.in_sign };
            }
            if (radix % 2 == 1 && d_job.turns) {
#pragma unroll
                for (int n = 0; n < radix; ++n)
                    x[n] = x[n] * __ldg(d_job.turns + first + n * step);
            }
            dft(x);
            store(x, d_shared + line * d_shape.line_pitch + butterfly, now.step);
        };
        share_out<true>(now, is_woven(), weigh);
    }

    /*!
     * Draws a later tile's worth of points into the L2 cache. Few blocks fit at a time
     * and each reads only at its start, which alone would leave the GPU's memory idle.
     */
    __device__ __forceinline__ void prefetch() const
    {
        const unsigned length = d_shape.line_length, count = d_lines * length;
        const std::size_t first = d_origin + d_first_line * length + d_shape.ahead;
        if (first + count > std::size_t{ d_job.rows } * d_shape.size)
            return;
        const float2* points = (d_shape.completes ? d_job.out : d_job.in) + first;
#pragma unroll 1
        for (unsigned i = threadIdx.x * prefetched_points; i < count;
             i += blockDim.x * prefetched_points)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(points + i));
    }

    //! A second stage's first pass. Point n of line j takes exp(-2 pi i j n / size).
    __device__ __forceinline__ void resume(const pass& now) const
    {
        share_out(now, true, [&](auto& x, unsigned line, unsigned butterfly) {
            constexpr int radix = sizeof x / sizeof *x;
            const unsigned own = d_first_line + line;
            load(x,
                 d_job.out + d_origin + own + butterfly * d_shape.woven,
                 d_shape.size / radix);
            float2 turn;
            sincospif(-2.0f * (own * butterfly) / d_shape.size, &turn.y, &turn.x);
            dft(x, now.twiddles + own);
#pragma unroll
            for (int k = 0; k < radix; ++k)
                x[k] = x[k] * turn;
            store(x, d_shared + line * d_shape.line_pitch + butterfly, now.step);
        });
    }

    __device__ __forceinline__ void refine(const pass& now) const
    {
        share_out(now, false, [&](auto& x, unsigned line, unsigned butterfly) {
            const auto [offset, bin] = now.begun.split(butterfly);
            float2* place = place_of(now, line, bin) + offset;
            load(x, place, now.step);
            dft(x, now.twiddles + bin);
            store(x, place, now.step);
        });
    }

    __device__ __forceinline__ void write(const pass& now) const
    {
        const bool is_across = d_shape.completes;
        share_out(now, is_across, [&](auto& x, unsigned line, unsigned bin) {
            constexpr int radix = sizeof x / sizeof *x;
            load(x, place_of(now, line, bin), 1);
            dft(x, now.twiddles + bin);
#pragma unroll
            for (int k = 0; k < radix; ++k)
                x[k].y *= d_job.out_sign;
            const unsigned bins = now.butterflies.value, own = d_first_line + line;
            store(x,
                  d_job.out + d_origin +
                      (is_across ? own + bin * d_shape.woven : own * bins * radix + bin),
                  is_across ? bins * d_shape.woven : bins);
        });
    }

private:
    template <int Radix, class Action>
    __device__ __forceinline__ void
    take_butterflies(const pass& now, bool is_across, Action action) const
    {
        const unsigned count = now.butterflies.value * d_shape.lines.value;
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
            // Neighbouring threads take what are neighbours in the GPU's memory.
            const uint2 parts = (is_across ? d_shape.lines : now.butterflies).split(i);
            const unsigned line = is_across ? parts.y : parts.x;
            float2 points[Radix];
            if (line < d_lines)
                action(points, line, is_across ? parts.x : parts.y);
        }
    }

    __device__ bool is_woven() const { return d_shape.woven > 1; }

    __device__ float2* place_of(const pass& now, unsigned line, unsigned bin) const
    {
        return d_shared + line * d_shape.line_pitch + __ldg(now.places + bin);
    }

    template <int Radix>
    static __device__ __forceinline__ void
    load(float2 (&x)[Radix], const float2* from, int step)
    {
#pragma unroll
        for (int n = 0; n < Radix; ++n)
            x[n] = from[n * step];
    }

    template <int Radix>
    static __device__ __forceinline__ void
    store(const float2 (&x)[Radix], float2* to, int step)
    {
#pragma unroll
        for (int n = 0; n < Radix; ++n)
            to[n * step] = x[n];
    }

    const layout& d_shape;
    const job& d_job;
    float2* const d_shared;
    std::size_t d_origin; //!< Of the first row.
    unsigned d_first_line, d_lines;
};

template <bool IsWide>
static __global__ void __launch_bounds__(max_threads(IsWide))
    run(const layout shape, const job work)
{
    extern __shared__ float2 shared[];
    const tile<IsWide> own(shape, work, shared);
    if (shape.completes)
        own.resume(shape.passes[0]);
    else
        own.read(shape.passes[0]);
    own.prefetch();
    __syncthreads();
    for (int middle = 1; middle < shape.pass_count - 1; ++middle) {
        own.refine(shape.passes[middle]);
        __syncthreads();
    }
    own.write(shape.passes[shape.pass_count - 1]);
}

} // namespace gr::gpudsp::fourier_tile
