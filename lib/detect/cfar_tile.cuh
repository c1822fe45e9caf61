// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What the CFAR kernels share: how blocks divide the frames, and how warps reduce.

#include "detect/cfar_engine.h"
#include "device/cuda.cuh"
#include <math_constants.h>

namespace gr::gpudsp {

struct tiling {
    int rows, cols; //!< Cells per tile.
    int across;     //!< Tiles per row of tiles.
};

//! The tile of this thread block.
struct cfar_tile {
    int frame, top, left;
    bool is_inside; //!< It is whole, and none of its windows reaches past the frame.
    bool is_full;   //!< It is whole, and none of its windows shrinks.

    __device__ cfar_tile(const cfar_job& job, const tiling& tiles)
    {
        const cfar_geometry& g = job.geometry;
        const unsigned band = blockIdx.x / tiles.across;
        frame = blockIdx.y;
        top = band * tiles.rows;
        left = job.first_col + (blockIdx.x - band * tiles.across) * tiles.cols;
        const bool rows_inside =
            top >= g.rows.reach() && top + tiles.rows + g.rows.reach() <= g.rows.size;
        const bool cols_inside =
            left >= g.cols.reach() && left + tiles.cols + g.cols.reach() <= g.cols.size;
        is_inside = rows_inside && cols_inside;
        is_full =
            (rows_inside ||
             (g.rows.edge != cfar_edge::shrink && top + tiles.rows <= g.rows.size)) &&
            (cols_inside ||
             (g.cols.edge != cfar_edge::shrink && left + tiles.cols <= g.cols.size));
    }
};

//! Every thread of the block calls this. At most one writes to host memory.
__device__ __forceinline__ void report_negative(const cfar_job& job, bool saw_one)
{
    if (job.saw_negative && __syncthreads_or(saw_one) && threadIdx.x == 0)
        *job.saw_negative = 1;
}

using tile_kernel = void (*)(cfar_job, tiling);

//! Launches a block for each tile of \p rows by \p cols, in as many grids as that takes.
inline void launch_tiles(tile_kernel kernel,
                         cfar_job job,
                         int rows,
                         int cols,
                         dev::launch_shape shape,
                         dev::stream& stream)
{
    const tiling tiles{ rows, cols, divide_up(job.out_cols, cols) };
    shape.grid.x = divide_up(job.geometry.rows.size, rows) * tiles.across;
    for (; job.frames > 0; job.frames -= shape.grid.y) {
        shape.grid.y = std::min<std::int64_t>(job.frames, 65535);
        dev::launch(kernel, shape, stream, job, tiles);
        job.in = job.frame(shape.grid.y);
        for (float** out : { &job.verdict, &job.threshold, &job.hit_noise })
            if (*out)
                *out += job.place(shape.grid.y, 0, job.first_col);
    }
}

//! For any method and window.
cfar_engine make_cfar_cells_cuda(dev::device& gpu, const cfar_geometry& geometry);

//! Combines a value over \p Threads neighbouring threads of a warp. All get the result.
template <int Threads, class T, class Combine>
__device__ __forceinline__ T reduce(T value, Combine combine)
{
#pragma unroll
    for (int distance = Threads / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(~0U, value, distance));
    return value;
}

template <int Threads, class T>
__device__ __forceinline__ T sum_over(T value)
{
    return reduce<Threads>(value, [](T a, T b) { return a + b; });
}

//! Maps floats' bits to integers of the same order, and back.
__device__ __forceinline__ int flip(int bits)
{
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

/*!
 * The \p rank-th smallest of the values that `visit(action)` gives in \p Threads threads.
 * A NaN counts as infinity. Bisection needs no memory. Each bound snaps to a value, so
 * the pass count depends on the number of values, not on the 32 bits.
 */
template <int Threads, class Visit>
__device__ float select_rank(Visit visit, int rank)
{
    const auto key_of = [](float x) {
        return flip(__float_as_int(fminf(x, CUDART_INF_F)));
    };
    int low = key_of(-CUDART_INF_F), high = key_of(CUDART_INF_F);
    while (low < high) {
        const int middle =
            low + static_cast<int>((static_cast<unsigned>(high) - low) / 2);
        int at_most = 0, next_below = low, next_above = high;
        visit([&](float value) {
            const int key = key_of(value);
            if (key <= middle) {
                ++at_most;
                next_below = max(next_below, key);
            } else {
                next_above = min(next_above, key);
            }
        });
        if (sum_over<Threads>(at_most) >= rank)
            high = reduce<Threads>(next_below, [](int a, int b) { return max(a, b); });
        else
            low = reduce<Threads>(next_above, [](int a, int b) { return min(a, b); });
    }
    return __int_as_float(flip(low));
}

} // namespace gr::gpudsp
