// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "scan/cell_jobs.h"

namespace gr::gpudsp::scan {
namespace {

constexpr int threads = 256, warp = 32;

template <class Job>
__global__ void for_each_output(const __grid_constant__ Job job)
{
    const int index = blockIdx.x * threads + threadIdx.x;
    if (index < job.rows * job.cols)
        job(index / job.cols, index % job.cols);
}

// A warp owns a line.
__global__ void sum_lines(const sum_job job, int lines, int length)
{
    const int line = blockIdx.x * (threads / warp) + threadIdx.x / warp;
    if (line >= lines)
        return;
    line_sum sum{};
    for (int at = threadIdx.x % warp; at < length; at += warp) {
        const int row = job.by_row ? line : at, bin = job.by_row ? at : line;
        const float power = job.power(row, bin), noise = job.noise(row, bin);
        if (job.weight(row, bin) > 0)
            sum.add({ power, noise, 1, power / noise, job.own(row) * (power - noise) });
    }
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

void run_on_cuda(const cell_job& job, dev::stream& stream)
{
    std::visit(
        [&](const auto& each) {
            if (const int count = each.rows * each.cols; count > 0)
                dev::launch(for_each_output<std::decay_t<decltype(each)>>,
                            dev::cover(count, threads, threads),
                            stream,
                            each);
        },
        job);
}

void run_on_cuda(const sum_job& job, dev::stream& stream)
{
    const int lines = job.by_row ? job.rows : job.bins;
    if (lines > 0)
        dev::launch(sum_lines,
                    dev::cover(lines, threads / warp, threads),
                    stream,
                    job,
                    lines,
                    job.by_row ? job.bins : job.rows);
}

} // namespace gr::gpudsp::scan
