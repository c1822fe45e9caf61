// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/burst_cells.h"
#include "device/cuda.cuh"
#include <algorithm>

namespace gr::gpudsp {
namespace {

constexpr int max_threads = 1024;

/*
 * Each row depends on the neighbours' results in the row before, so one block owns all
 * bins and walks through the rows. A thread owns the same bins throughout.
 */
__global__ void __launch_bounds__(max_threads) judge_in_turn(const burst_job job)
{
    for (int row = 0; row < job.rows; ++row) {
        for (int bin = threadIdx.x; bin < job.bins; bin += blockDim.x)
            job.judge(row, bin);
        __syncthreads();
        for (int bin = threadIdx.x; bin < job.bins; bin += blockDim.x)
            job.learn(row, bin);
    }
}

} // namespace

void judge_rows_cuda(const burst_job& job, dev::stream& stream)
{
    const auto threads =
        static_cast<unsigned>(std::min(round_up(job.bins, 32), max_threads));
    dev::launch(judge_in_turn, { 1, threads }, stream, job);
}

} // namespace gr::gpudsp
