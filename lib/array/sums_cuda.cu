// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/sums.h"
#include "device/for_each.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int depth = 8; // Loads in flight, summed as floats; longer sums use doubles.

__device__ double sum_spaced(const float* in, int count, std::size_t pitch)
{
    double total = 0;
    for (int first = 0; first < count; first += depth) {
        float part = 0;
#pragma unroll
        for (int k = 0; k < depth; ++k)
            part += first + k < count ? in[(first + k) * pitch] : 0;
        total += part;
    }
    return total;
}

// A block is x columns, by y lanes, by z sums. The lanes of a sum take its terms in turn,
// so that neighbouring threads read neighbouring floats however narrow a row is.
__global__ void integrate(integration_job job, unsigned column_tiles)
{
    __shared__ double totals[threads];
    const int lane = threadIdx.y, lanes = blockDim.y;
    const int column = blockIdx.x % column_tiles * blockDim.x + threadIdx.x;
    const std::size_t sum =
        std::size_t{ blockIdx.x / column_tiles } * blockDim.z + threadIdx.z;
    const bool is_inside = column < job.width && sum < job.sums;

    double total = 0;
    if (is_inside)
        total = sum_spaced(job.in + (sum * job.terms + lane) * job.width + column,
                           divide_up(job.terms - lane, lanes),
                           static_cast<std::size_t>(lanes) * job.width);

    double* own = totals + (threadIdx.z * lanes + lane) * blockDim.x + threadIdx.x;
    for (int half = lanes / 2; half > 0; half /= 2) {
        if (lane >= half && lane < 2 * half)
            *own = total;
        __syncthreads();
        if (lane < half)
            total += own[half * blockDim.x];
    }
    if (is_inside && lane == 0)
        job.out[sum * job.width + column] = total;
}

} // namespace

void run_on_cuda(const integration_job& job, dev::stream& stream)
{
    constexpr int widest = 64, deepest = 64; // CUDA allows a block no more in z.
    const unsigned tiles = divide_up(job.width, widest),
                   columns = divide_up(job.width, tiles);
    unsigned lanes = 1;
    while (2 * lanes * columns <= threads &&
           (4 * depth * lanes < static_cast<unsigned>(job.terms) ||
            lanes * columns * deepest < threads))
        lanes *= 2;
    const unsigned sums = threads / (lanes * columns);
    const unsigned blocks = divide_up(job.sums, sums) * tiles;
    dev::launch(integrate, { blocks, { columns, lanes, sums } }, stream, job, tiles);
}

GPUDSP_GRID_JOB(power_sum);
GPUDSP_GRID_JOB(matrix_tile);

} // namespace gr::gpudsp
