// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/bank_jobs.h"
#include "channel/channel_jobs.h"
#include "device/for_each.cuh"
#include "fft/butterfly.cuh"

namespace gr::gpudsp {
GPUDSP_GRID_JOB(channel::join_input);
GPUDSP_GRID_JOB(channel::gather_bins);
GPUDSP_GRID_JOB(channel::pick_channels);
GPUDSP_GRID_JOB(channel::detect_job);
GPUDSP_GRID_JOB(channel::line_job);
GPUDSP_GRID_JOB(channel::steady_job);
GPUDSP_GRID_JOB(channel::measure_job);
GPUDSP_GRID_JOB(channel::squelch_job);
GPUDSP_GRID_JOB(channel::audio_job);
GPUDSP_GRID_JOB(channel::gather_job);
GPUDSP_TRANSPOSING_JOB(channel::mix_channels);
GPUDSP_TRANSPOSING_JOB(channel::fill_ports);
} // namespace gr::gpudsp

namespace gr::gpudsp::channel {
namespace {

constexpr int threads = 128;

// A block takes a few channels of one segment through an inverse transform of 32 x 16
// points, which is a forward one between two swaps of the real and imaginary parts.
constexpr int tall = 32, wide = fused_size / tall, neighbours = threads / wide;

__global__ void __launch_bounds__(threads)
    receive(const gather_bins gather, const mix_channels mix)
{
    __shared__ float2 tile[neighbours][tall * (wide + 1) + 2]; // Padded for the banks.
    const int segment = blockIdx.y, first = blockIdx.x * neighbours;
    {
        const int own = threadIdx.x / wide, column = threadIdx.x % wide;
        const int row = segment * mix.rows + min(first + own, mix.rows - 1);
        __builtin_assume(gather.cols == fused_size);
        float2 x[tall];
#pragma unroll
        for (int k = 0; k < tall; ++k) {
            const iq bin = gather.read(row, column + k * wide);
            x[k] = { bin.im, bin.re };
        }
        transform<tall>(x);
#pragma unroll
        for (int k = 0; k < tall; ++k) {
            const float angle = static_cast<float>(column) *
                                (-2 * static_cast<float>(M_PI) * k / fused_size);
            tile[own][k * (wide + 1) + column] =
                x[k] * float2{ __cosf(angle), __sinf(angle) };
        }
    }
    __syncthreads();

    const int own = threadIdx.x % neighbours, channel = first + own;
    for (int line = threadIdx.x / neighbours; line < tall && channel < mix.rows;
         line += wide) {
        float2 x[wide];
#pragma unroll
        for (int k = 0; k < wide; ++k)
            x[k] = tile[own][line * (wide + 1) + k];
        transform<wide>(x);
        iq y[wide]; // Before any write, so that the tuning is read only once.
#pragma unroll
        for (int k = 0; k < wide; ++k)
            y[k] = mix.mixed({ x[k].y, x[k].x }, channel, segment, line + k * tall);
#pragma unroll
        for (int k = 0; k < wide; ++k) {
            const int i = line + k * tall - mix.lag,
                      col = segment * mix.hop + i - mix.skipped;
            if (i >= 0 && i < mix.hop && col >= 0 && col < mix.cols)
                mix.write(0, channel, col, y[k]);
        }
    }
}

// A thread takes a run of rows of one branch, so far apart that each one's inputs are the
// previous one's moved on by a tap. Runs that reach outside the chunk take the plain way.
constexpr int run = 16;

__global__ void __launch_bounds__(threads, 5)
    slide_branches(const filter_branches job, int apart)
{
    const int place = blockIdx.x * blockDim.x + threadIdx.x;
    const int team = blockIdx.y * blockDim.y + threadIdx.y;
    const int row = team / apart * apart * run + team % apart;
    if (row >= job.rows || place >= job.cols)
        return;
    // The rotation shifts the reads, since writes that are not aligned cost more.
    const int col = job.branch_at(row, place);
    const std::int64_t first = job.first + std::int64_t{ row } * job.step + col;
    if (first < 0 || row + (run - 1) * apart >= job.rows) {
#pragma unroll 1
        for (int k = 0; k < run && row + k * apart < job.rows; ++k)
            job.at(row + k * apart, place) = job.filtered(row + k * apart, col);
        return;
    }

    const float2* in = reinterpret_cast<const float2*>(job.in.fresh + first);
    const float* taps = job.taps + col;
    float2 sums[run]{};
    int left = job.length;
    const auto add_taps = [&](auto count) {
#pragma unroll 1
        for (; left >= count;
             left -= count, in += count * job.cols, taps += count * job.cols) {
            float2 x[run + count - 1];
            float h[count];
#pragma unroll
            for (int i = 0; i < run + count - 1; ++i)
                x[i] = __ldg(in + i * job.cols);
#pragma unroll
            for (int t = 0; t < count; ++t)
                h[t] = __ldg(taps + t * job.cols);
#pragma unroll
            for (int t = 0; t < count; ++t)
#pragma unroll
                for (int k = 0; k < run; ++k)
                    sums[k] = multiply_add(x[k + t], h[t], sums[k]);
        }
    };
    add_taps(std::integral_constant<int, 16>());
    add_taps(std::integral_constant<int, 4>());
    add_taps(std::integral_constant<int, 1>());
#pragma unroll
    for (int k = 0; k < run; ++k)
        job.at(row + k * apart, place) = { sums[k].x, sums[k].y };
}

} // namespace

void receive_on_cuda(const gather_bins& gather,
                     const mix_channels& mix,
                     dev::stream& stream)
{
    const dim3 blocks(divide_up(mix.rows, neighbours), gather.rows / mix.rows);
    dev::launch(receive, { blocks, threads }, stream, gather, mix);
}

void run_on_cuda(const filter_branches& job, dev::stream& stream)
{
    const int apart = job.cols / job.step;
    if (job.cols % job.step != 0 || apart * run > job.rows)
        return for_each(job, job.rows, job.cols, stream);
    // A block is narrow and tall, so that its threads share inputs and taps in the cache.
    const unsigned width = std::min(next_power_of_two(job.cols), threads / 2),
                   height = threads / width;
    const int teams = divide_up(job.rows, apart * run) * apart;
    const dim3 blocks(divide_up(job.cols, width), divide_up(teams, height));
    dev::launch(slide_branches, { blocks, { width, height } }, stream, job, apart);
}

} // namespace gr::gpudsp::channel
