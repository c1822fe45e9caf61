// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/for_each.cuh"
#include "scan/cell_jobs.h"

namespace gr::gpudsp {
GPUDSP_GRID_JOB(scan::copy_job);
GPUDSP_GRID_JOB(scan::level_job);
GPUDSP_GRID_JOB(scan::pool_job);
GPUDSP_GRID_JOB(scan::least_job);
GPUDSP_GRID_JOB(scan::median_job);
GPUDSP_GRID_JOB(scan::seed_job);
GPUDSP_GRID_JOB(scan::recheck_job);
GPUDSP_GRID_JOB(scan::mask_job);
} // namespace gr::gpudsp

namespace gr::gpudsp::scan {
namespace {

constexpr int threads = 256, warp = 32;

// A warp owns a line.
__global__ void sum_lines(const sum_job job, int lines, int length)
{
    const int line = blockIdx.x * (threads / warp) + threadIdx.x / warp;
    if (line >= lines)
        return;
    line_sum sum{};
    for (int at = threadIdx.x % warp; at < length; at += warp)
        sum.add(job.by_row ? job.term(line, at) : job.term(at, line));
    for (int step = warp / 2; step > 0; step /= 2)
        sum.add({ __shfl_down_sync(~0U, sum.power, step),
                  __shfl_down_sync(~0U, sum.noise, step),
                  __shfl_down_sync(~0U, sum.cells, step),
                  __shfl_down_sync(~0U, sum.peak, step),
                  __shfl_down_sync(~0U, sum.own, step) });
    if (threadIdx.x % warp == 0)
        job.out[line] = sum;
}

} // namespace

void run_on_cuda(const sum_job& job, dev::stream& stream)
{
    const int lines = job.by_row ? job.rows : job.bins;
    const int length = job.by_row ? job.bins : job.rows;
    const auto shape = dev::cover(lines, threads / warp, threads);
    if (lines > 0)
        dev::launch(sum_lines, shape, stream, job, lines, length);
}

} // namespace gr::gpudsp::scan
