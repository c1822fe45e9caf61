// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/bank_jobs.h"
#include "device/cuda.cuh"

namespace gr::gpudsp::bank {
namespace {

constexpr int threads = 128, side = 32;
constexpr int depth = 4; // Reads that a thread has in flight.

// A block takes a part of one row.
template <class Job>
__global__ void copy_cells(const Job job, unsigned parts)
{
    const int row = blockIdx.x / parts;
    const int first = blockIdx.x % parts * threads * depth + threadIdx.x;
    sample values[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k)
        values[k] = job.read(row, min(first + k * threads, job.cols - 1));
#pragma unroll
    for (int k = 0; k < depth; ++k)
        if (first + k * threads < job.cols)
            job.write(row, first + k * threads, values[k]);
}

// A block takes a square.
template <class Job>
__global__ void transpose_cells(const Job job, unsigned parts)
{
    __shared__ sample tile[side][side + 1];
    const int top = blockIdx.x / parts * side, left = blockIdx.x % parts * side;
    const int lane = threadIdx.x % side, warp = threadIdx.x / side;
#pragma unroll
    for (int k = 0; k < side; k += threads / side)
        tile[k + warp][lane] =
            job.read(min(top + k + warp, job.rows - 1), min(left + lane, job.cols - 1));
    __syncthreads();
#pragma unroll
    for (int k = 0; k < side; k += threads / side)
        if (top + lane < job.rows && left + k + warp < job.cols)
            job.write(top + lane, left + k + warp, tile[lane][k + warp]);
}

} // namespace

template <class Job>
void run_on_cuda(const Job& job, dev::stream& stream)
{
    const unsigned parts = divide_up(job.cols, Job::transposes ? side : threads * depth);
    const unsigned blocks = parts * divide_up(job.rows, Job::transposes ? side : 1);
    if constexpr (Job::transposes)
        dev::launch(transpose_cells<Job>, { blocks, threads }, stream, job, parts);
    else
        dev::launch(copy_cells<Job>, { blocks, threads }, stream, job, parts);
}

template void run_on_cuda(const cut_segments&, dev::stream&);
template void run_on_cuda(const gather_bins&, dev::stream&);
template void run_on_cuda(const mix_channels&, dev::stream&);

} // namespace gr::gpudsp::bank
