// SPDX-License-Identifier: GPL-3.0-or-later

// An exact scan in three steps: each tile's response from rest, then the state that
// enters each tile, then the outputs. Only a thread's own short run is summed in floats;
// all that is carried further is a double, so no error grows with 1 / alpha.

#include "device/cuda.cuh"
#include "filter/filter_jobs.h"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int widest = 32;
constexpr int run = 17; // Odd, so that the runs of a warp start in different banks.
static_assert(threads / widest * run == single_pole_job::tile_rows);

struct pole_powers {
    float alpha, pole;
    float of_rows[run]; //!< The pole to the powers 1 to `run`.
    double of_run;
};

/*!
 * For a block of x columns by y lanes: each lane's \p total plus the totals before it,
 * each decayed by \p decay for every lane between. Returns that of the lane before.
 */
__device__ double scan_lanes(double& total, double decay, double before_first)
{
    __shared__ double totals[2][threads];
    const int own = threadIdx.y * blockDim.x + threadIdx.x;
    if (threadIdx.y == 0)
        total += decay * before_first;
    int side = 0;
    for (unsigned reach = 1; reach < blockDim.y; reach *= 2, decay *= decay, side ^= 1) {
        totals[side][own] = total;
        __syncthreads();
        if (threadIdx.y >= reach)
            total += decay * totals[side][own - reach * blockDim.x];
    }
    totals[side][own] = total;
    __syncthreads();
    return threadIdx.y > 0 ? totals[side][own - blockDim.x] : before_first;
}

// A block owns a tile of x columns, and a thread `run` successive rows of one column. The
// tile passes through shared memory, so that global loads are coalesced.
template <bool Writes>
__global__ void __launch_bounds__(threads)
    filter_tile(single_pole_job job, pole_powers powers, unsigned column_tiles)
{
    __shared__ float tile[threads * run];
    const int columns = blockDim.x, lanes = blockDim.y, lane = threadIdx.y;
    const int column = blockIdx.x % column_tiles * columns + threadIdx.x;
    const std::size_t tile_row = blockIdx.x / column_tiles,
                      first_row = tile_row * lanes * run;
    const int rows =
        column < job.width ? std::min<std::size_t>(job.rows - first_row, lanes * run) : 0;
    const std::size_t first = (first_row + lane) * job.width + column;
    const std::size_t pitch = static_cast<std::size_t>(lanes) * job.width;
    float* staged = tile + lane * columns + threadIdx.x;
    float* own = tile + lane * run * columns + threadIdx.x;

    float y[run];
#pragma unroll
    for (int k = 0; k < run; ++k)
        y[k] = lane + k * lanes < rows ? job.in[first + k * pitch] : 0;
#pragma unroll
    for (int k = 0; k < run; ++k)
        staged[k * lanes * columns] = y[k];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < run; ++k)
        y[k] = powers.alpha * own[k * columns] + (k > 0 ? powers.pole * y[k - 1] : 0);

    double* carry = job.carries + tile_row * job.width + column;
    double total = y[run - 1];
    const double entering =
        scan_lanes(total, powers.of_run, Writes && rows > 0 ? *carry : 0);
    if constexpr (Writes) {
        const int last = job.rows - 1 - first_row - lane * run;
        const float rounded = entering;
        float at_last = 0;
#pragma unroll
        for (int k = 0; k < run; ++k) {
            own[k * columns] = y[k] + powers.of_rows[k] * rounded;
            at_last = k == last ? y[k] : at_last;
        }
        if (rows > 0 && last >= 0 && last < run) {
            double state = entering;
            for (int k = 0; k <= last; ++k)
                state *= 1 - job.alpha;
            job.state[column] = state + at_last;
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < run; ++k)
            if (lane + k * lanes < rows)
                job.out[first + k * pitch] = staged[k * lanes * columns];
    } else if (rows > 0 && lane == lanes - 1) {
        *carry = total;
    }
}

// Turns each tile's response into the state that enters it. A thread owns `share`
// successive tiles of one column.
__global__ void
carry_over(single_pole_job job, int tiles, int share, double of_tile, double of_share)
{
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int begin = threadIdx.y * share,
              end = column < job.width ? min(begin + share, tiles) : 0;
    double* __restrict__ carries = job.carries + column;

    double total = 0;
#pragma unroll 8
    for (int t = begin; t < end; ++t)
        total = of_tile * total + carries[t * job.width];
    double state =
        scan_lanes(total, of_share, column < job.width ? job.state[column] : 0);

    constexpr int batch = 8; // Loaded together, as a store would hold the next load up.
    for (int first = begin; first < end; first += batch) {
        double responses[batch];
#pragma unroll
        for (int k = 0; k < batch; ++k)
            responses[k] = first + k < end ? carries[(first + k) * job.width] : 0;
#pragma unroll
        for (int k = 0; k < batch; ++k) {
            if (first + k < end)
                carries[(first + k) * job.width] = state;
            state = of_tile * state + responses[k];
        }
    }
}

} // namespace

void run_on_cuda(const single_pole_job& job, dev::stream& stream)
{
    const double pole = 1 - job.alpha;
    pole_powers powers{
        static_cast<float>(job.alpha), static_cast<float>(pole), {}, std::pow(pole, run)
    };
    for (int k = 0; k < run; ++k)
        powers.of_rows[k] = static_cast<float>(std::pow(pole, k + 1));

    const unsigned column_tiles = divide_up(job.width, widest);
    const unsigned columns = divide_up(job.width, column_tiles);
    const dim3 block(columns, threads / columns);
    const std::size_t tile_rows = block.y * run;
    const std::size_t round_rows = std::max(
        round_down(single_pole_job::round_floats / job.width, tile_rows), tile_rows);
    const double of_tile = std::pow(pole, tile_rows);

    for (std::size_t done = 0; done < job.rows; done += round_rows) {
        single_pole_job round = job;
        round.in += done * job.width;
        round.out += done * job.width;
        round.rows = std::min(round_rows, job.rows - done);
        const int tiles = static_cast<int>(divide_up(round.rows, tile_rows));
        const unsigned lanes = std::min(next_power_of_two(divide_up(tiles, 8)), threads);
        const int share = divide_up(tiles, lanes);
        const dev::launch_shape by_tile{ tiles * column_tiles, block };
        const unsigned across = threads / lanes, blocks = divide_up(job.width, across);
        const dev::launch_shape by_column{ blocks, { across, lanes } };
        dev::launch(filter_tile<false>, by_tile, stream, round, powers, column_tiles);
        const double of_share = std::pow(of_tile, share);
        dev::launch(
            carry_over, by_column, stream, round, tiles, share, of_tile, of_share);
        dev::launch(filter_tile<true>, by_tile, stream, round, powers, column_tiles);
    }
}

} // namespace gr::gpudsp
