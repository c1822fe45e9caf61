// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/cuda.cuh"
#include "device/for_each.h"

namespace gr::gpudsp {

// Spares each thread a copy of a job that indexes its own arrays.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GPUDSP_GRID_CONSTANT
#else
#define GPUDSP_GRID_CONSTANT __grid_constant__
#endif

template <class Each>
__global__ void for_each_cell(const GPUDSP_GRID_CONSTANT grid_job<Each> job)
{
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < job.rows * job.cols)
        job.each(index / job.cols, index % job.cols);
}

template <class Each>
void run_on_cuda(const grid_job<Each>& job, dev::stream& stream)
{
    constexpr int threads = 128;
    const auto shape = dev::cover(job.rows * job.cols, threads, threads);
    dev::launch(for_each_cell<Each>, shape, stream, job);
}

// A block owns a square tile. Consecutive tiles are stacked vertically, so that their
// writes are contiguous.
template <class Each, class Cell, int Side, int Lanes>
__global__ void transpose_tile(const GPUDSP_GRID_CONSTANT transposing_job<Each> job)
{
    __shared__ Cell tile[Side][Side + 1]; // Padded to avoid bank conflicts.
    const unsigned down = divide_up(job.rows, Side), across = divide_up(job.cols, Side);
    const int top = blockIdx.x % down * Side, left = blockIdx.x / down % across * Side;
    const int frame = blockIdx.x / down / across, x = threadIdx.x, lane = threadIdx.y;

    Cell cells[Side / Lanes];
#pragma unroll
    for (int k = 0, y = lane; k < Side / Lanes; ++k, y += Lanes)
        cells[k] =
            job.each.read(frame, min(top + y, job.rows - 1), min(left + x, job.cols - 1));
#pragma unroll
    for (int k = 0, y = lane; k < Side / Lanes; ++k, y += Lanes)
        tile[y][x] = cells[k];
    __syncthreads();
#pragma unroll
    for (int k = 0, y = lane; k < Side / Lanes; ++k, y += Lanes)
        if (left + y < job.cols && top + x < job.rows)
            job.each.write(frame, top + x, left + y, tile[x][y]);
}

template <class Each>
void run_on_cuda(const transposing_job<Each>& job, dev::stream& stream)
{
    using cell = decltype(job.each.read(0, 0, 0));
    constexpr unsigned side = 256 / sizeof(cell), lanes = 256 / side;
    const unsigned tiles =
        job.frames * divide_up(job.rows, side) * divide_up(job.cols, side);
    dev::launch(
        transpose_tile<Each, cell, side, lanes>, { tiles, { side, lanes } }, stream, job);
}

#define GPUDSP_TRANSPOSING_JOB(Each) \
    template void run_on_cuda(const transposing_job<Each>&, dev::stream&)
#define GPUDSP_GRID_JOB(Each) \
    template void run_on_cuda(const grid_job<Each>&, dev::stream&)

} // namespace gr::gpudsp
