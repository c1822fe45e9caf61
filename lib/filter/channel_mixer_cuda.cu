// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "filter/samples.cuh"

namespace gr::gpudsp {

static constexpr unsigned run = 64, together = 4;

// A thread owns one output. Its neighbours own the same one of a few more channels, so
// that the writes fill sectors in a vector as well as on ports.
static __global__ void mix_channels(const mixer_job job)
{
    const std::int64_t index = std::int64_t{ blockIdx.x } * run + threadIdx.y;
    const unsigned channel = blockIdx.y * together + threadIdx.x;
    const channel_outlet outlet = job.outlets[channel];
    if (index >= job.count || !outlet.out)
        return;
    const float2 y = dev::as_float2(job.rows)[channel * job.pitch + index];
    dev::as_float2(outlet.out)[index * job.out_stride] =
        y * phasor(outlet.turn.at(index));
}

void run_on_cuda(const mixer_job& job, dev::stream& stream)
{
    dim3 grid(divide_up(job.count, run), 0);
    while (grid.y * together < job.outlets.size() && job.outlets[grid.y * together].out)
        ++grid.y;
    dev::launch(mix_channels, { grid, { together, run } }, stream, job);
}

} // namespace gr::gpudsp
