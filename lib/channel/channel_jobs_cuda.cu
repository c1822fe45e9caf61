// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/channel_jobs.h"
#include "device/cuda.cuh"

namespace gr::gpudsp::channel {

constexpr int threads = 128;

template <class Job>
static __global__ void for_each_cell(const __grid_constant__ Job job, int rows, int cols)
{
    const int index = blockIdx.x * threads + threadIdx.x;
    if (index < rows * cols)
        job(index / cols, index % cols);
}

void run_on_cuda(const grid_job& job, dev::stream& stream)
{
    const auto launch = [&](const auto& each) {
        dev::launch(for_each_cell<std::decay_t<decltype(each)>>,
                    dev::cover(job.rows * job.cols, threads, threads),
                    stream,
                    each,
                    job.rows,
                    job.cols);
    };
    if (job.rows > 0 && job.cols > 0)
        std::visit(launch, job.each);
}

} // namespace gr::gpudsp::channel
