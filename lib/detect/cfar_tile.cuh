// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What the CFAR kernels share: how blocks divide the frames, and how a cell is read.

#include "detect/cfar_engine.h"
#include "device/cuda.cuh"

namespace gr::gpudsp {

struct tiling {
    int rows, cols;   //!< Cells per tile.
    int down, across; //!< Tiles per frame.

    tiling(const cfar_job& job, int tile_rows, int tile_cols)
        : rows(tile_rows),
          cols(tile_cols),
          down(divide_up(job.geometry.rows.size, tile_rows)),
          across(divide_up(job.out_cols, tile_cols))
    {
    }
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
        frame = band / tiles.down;
        top = (band - frame * tiles.down) * tiles.rows;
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

//! The cell that the edge rules put at a position, or \p missing.
__device__ __forceinline__ float read_cell(
    const cfar_geometry& geometry, const float* frame, int row, int col, float missing)
{
    row = geometry.rows.source(row);
    col = geometry.cols.source(col);
    return row < 0 || col < 0 ? missing : __ldg(frame + row * geometry.cols.size + col);
}

//! Every thread of the block calls this. At most one writes to host memory.
__device__ __forceinline__ void report_negative(const cfar_job& job, bool saw_one)
{
    if (job.saw_negative && __syncthreads_or(saw_one) && threadIdx.x == 0)
        *job.saw_negative = 1;
}

//! Launches a block for each tile, in as many grids as that takes.
template <class Kernel>
void launch_tiles(Kernel kernel,
                  cfar_job job,
                  const tiling& tiles,
                  unsigned threads,
                  std::size_t shared_bytes,
                  dev::stream& stream)
{
    const std::int64_t per_frame = std::int64_t{ tiles.down } * tiles.across;
    const std::int64_t max_frames = std::max<std::int64_t>((1 << 30) / per_frame, 1);
    for (std::int64_t left = job.frames; left > 0; left -= job.frames) {
        job.frames = std::min(left, max_frames);
        dev::launch(
            kernel,
            { static_cast<unsigned>(job.frames * per_frame), threads, shared_bytes },
            stream,
            job,
            tiles);
        job.in = job.frame(job.frames);
        for (float** out : { &job.verdict, &job.threshold, &job.hit_noise })
            if (*out)
                *out += job.place(job.frames, 0, job.first_col);
    }
}

} // namespace gr::gpudsp
