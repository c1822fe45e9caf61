// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "filter/channel_mixer.h"
#include "filter/samples.cuh"
#include <algorithm>

namespace gr::gpudsp {
namespace {

constexpr unsigned run = 64;
constexpr unsigned together = 4;
// Their outlets fit in a kernel's arguments.
constexpr std::size_t channels_per_launch = 128;

struct outlet_list {
    channel_outlet outlets[channels_per_launch];
};

// A thread owns one output. Its neighbours own the same one of a few more channels, so
// that the writes fill sectors in a vector as well as on ports.
__global__ void mix_channels(const mixer_job job, const outlet_list list)
{
    const std::int64_t index = std::int64_t{ blockIdx.x } * run + threadIdx.y;
    const unsigned channel = blockIdx.y * together + threadIdx.x;
    const channel_outlet outlet = list.outlets[channel];
    if (index >= job.count || !outlet.out)
        return;
    const float2 y = dev::as_float2(job.rows)[channel * job.pitch + index];
    dev::as_float2(outlet.out)[index * job.out_stride] =
        y * phasor(outlet.turn.at(index));
}

} // namespace

void mix_channels_cuda(const mixer_job& job,
                       const std::vector<channel_outlet>& outlets,
                       dev::stream& stream)
{
    mixer_job part = job;
    for (std::size_t first = 0; first < outlets.size(); first += channels_per_launch) {
        const std::size_t channels =
            std::min(channels_per_launch, outlets.size() - first);
        outlet_list list{};
        std::copy_n(&outlets[first], channels, list.outlets);
        const dim3 grid(static_cast<unsigned>(divide_up(job.count, run)),
                        static_cast<unsigned>(divide_up(channels, together)));
        part.rows = job.rows + first * job.pitch;
        dev::launch(mix_channels, { grid, { together, run } }, stream, part, list);
    }
}

} // namespace gr::gpudsp
