// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/transposition.h"
#include "device/cuda.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;

template <class Cell>
constexpr int side_of = 256 / sizeof(Cell);

// A block owns a square tile, which it reads by rows and writes by columns. Consecutive
// tiles are stacked vertically, so that their writes are contiguous.
template <class Cell>
__global__ void transpose(transposition_job<Cell> job)
{
    constexpr int side = side_of<Cell>, lanes = threads / side;
    __shared__ Cell tile[side][side + 1]; // Padded to avoid bank conflicts.
    const unsigned down = divide_up(job.rows, side), across = divide_up(job.cols, side);
    const int top = blockIdx.x % down * side, left = blockIdx.x / down % across * side;
    const std::size_t frame =
        std::size_t{ blockIdx.x / down / across } * job.rows * job.cols;
    const int x = threadIdx.x % side, lane = threadIdx.x / side;

    const Cell* in = job.in + frame + top * job.cols + left;
    Cell cells[side / lanes];
#pragma unroll
    for (int k = 0, y = lane; k < side / lanes; ++k, y += lanes)
        cells[k] = top + y < job.rows && left + x < job.cols ? in[y * job.cols + x] : 0;
#pragma unroll
    for (int k = 0, y = lane; k < side / lanes; ++k, y += lanes)
        tile[y][x] = cells[k];
    __syncthreads();

    Cell* out = job.out + frame + left * job.rows + top;
#pragma unroll
    for (int k = 0, y = lane; k < side / lanes; ++k, y += lanes)
        if (left + y < job.cols && top + x < job.rows)
            out[y * job.rows + x] = tile[x][y];
}

} // namespace

template <class Cell>
void run_on_cuda(const transposition_job<Cell>& job, dev::stream& stream)
{
    const std::size_t tiles = job.frames * divide_up(job.rows, side_of<Cell>) *
                              divide_up(job.cols, side_of<Cell>);
    dev::launch(transpose<Cell>, dev::cover(tiles, 1, threads), stream, job);
}

template void run_on_cuda(const transposition_job<std::uint32_t>&, dev::stream&);
template void run_on_cuda(const transposition_job<std::uint64_t>&, dev::stream&);

} // namespace gr::gpudsp
