// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "radar/map_steps.h"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int depth = 8; // Pulses per thread.
constexpr int side = 32;

// A thread owns one column of `depth` successive pulses, so the canceller's earlier ones
// are mostly in its registers.
__global__ void condition(conditioning_job job)
{
    const unsigned across = divide_up(job.pitch, blockDim.x),
                   down = divide_up(job.pulses, depth * blockDim.y);
    const int col = blockIdx.x % across * blockDim.x + threadIdx.x;
    const int top = (blockIdx.x / across % down * blockDim.y + threadIdx.y) * depth;
    const std::size_t frame = blockIdx.x / across / down;
    if (col >= job.pitch)
        return;

    const float2* in = dev::as_float2(job.in) + frame * job.pulses * job.samples + col;
    const bool is_sample = col < job.samples;
    float2 x[depth + 2];
#pragma unroll
    for (int k = -2; k < depth; ++k) {
        const bool is_needed =
            is_sample && k >= -job.order && top + k >= 0 && top + k < job.pulses;
        x[k + 2] = is_needed ? in[(top + k) * job.samples] : float2{};
    }
    const float2 sum = job.sums && is_sample
                           ? dev::as_float2(job.sums)[frame * job.samples + col]
                           : float2{};
    const float2 mean{ sum.x / job.pulses, sum.y / job.pulses };

    float2* out = dev::as_float2(job.out) + frame * job.pulses * job.pitch + col;
#pragma unroll
    for (int k = 0; k < depth; ++k) {
        float2 y{ x[k + 2].x - mean.x, x[k + 2].y - mean.y };
#pragma unroll
        for (int t = 1; t <= 2; ++t)
            if (t <= job.order) {
                y.x += job.canceller[t] * x[k + 2 - t].x;
                y.y += job.canceller[t] * x[k + 2 - t].y;
            }
        if (top + k < job.pulses)
            out[(top + k) * job.pitch] = y * dev::as_float2(job.weights)[top + k];
    }
}

// A block owns a square tile, read along pulses and written along ranges.
__global__ void to_power(detection_map_job job)
{
    constexpr int lanes = threads / side;
    __shared__ float tile[side][side + 1]; // Padded to avoid bank conflicts.
    const unsigned across = divide_up(job.samples, side),
                   down = divide_up(job.pulses, side);
    const int left = blockIdx.x % across * side, top = blockIdx.x / across % down * side;
    const std::size_t frame = blockIdx.x / across / down;
    const int x = threadIdx.x % side, lane = threadIdx.x / side;

    float powers[side / lanes];
#pragma unroll
    for (int k = 0, y = lane; k < side / lanes; ++k, y += lanes)
        powers[k] = left + y < job.samples && top + x < job.pulses
                        ? job.power(frame, top + x, left + y)
                        : 0;
#pragma unroll
    for (int k = 0, y = lane; k < side / lanes; ++k, y += lanes)
        tile[y][x] = powers[k];
    __syncthreads();

    float* out = job.out + frame * job.pulses * job.samples;
#pragma unroll
    for (int k = 0, y = lane; k < side / lanes; ++k, y += lanes)
        if (top + y < job.pulses && left + x < job.samples)
            out[(top + y) * job.samples + left + x] = tile[x][y];
}

// A thread owns one cell.
__global__ void add_channel(channel_map_job job)
{
    const unsigned across = divide_up(job.map.samples, blockDim.x),
                   down = divide_up(job.map.pulses, blockDim.y);
    const int col = blockIdx.x % across * blockDim.x + threadIdx.x;
    const int row = blockIdx.x / across % down * blockDim.y + threadIdx.y;
    if (row < job.map.pulses && col < job.map.samples)
        job.write(blockIdx.x / across / down, row, col);
}

} // namespace

void run_on_cuda(const conditioning_job& job, dev::stream& stream)
{
    constexpr unsigned width = 64, height = threads / width;
    const unsigned tiles =
        job.frames * divide_up(job.pitch, width) * divide_up(job.pulses, depth * height);
    dev::launch(condition, { tiles, { width, height } }, stream, job);
}

void run_on_cuda(const detection_map_job& job, dev::stream& stream)
{
    const unsigned tiles =
        job.frames * divide_up(job.samples, side) * divide_up(job.pulses, side);
    dev::launch(to_power, { tiles, threads }, stream, job);
}

void run_on_cuda(const channel_map_job& job, dev::stream& stream)
{
    // A warp's 4 rows by 8 columns fill 32-byte sectors, both as read and as written.
    constexpr unsigned width = 8, height = threads / width;
    const unsigned tiles = job.map.frames * divide_up(job.map.samples, width) *
                           divide_up(job.map.pulses, height);
    dev::launch(add_channel, { tiles, { width, height } }, stream, job);
}

} // namespace gr::gpudsp
