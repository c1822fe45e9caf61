// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/sums.h"
#include "device/for_each.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int depth = 8; // Loads in flight, summed as floats; longer sums use doubles.
constexpr int staged_floats = 4096, max_staged_terms = 100;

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

// A block owns `sums` short sums of narrow rows. It reads their terms in memory's order,
// and then a thread adds those of one output.
__global__ void integrate_staged(integration_job job, int sums)
{
    __shared__ float tile[staged_floats + staged_floats / 32];
    const auto padded = [](int i) { return i + i / 32; };
    const std::size_t first = std::size_t{ blockIdx.x } * sums;
    const int outputs = std::min<std::size_t>(sums, job.sums - first) * job.width;
    const float* in = job.in + first * job.terms * job.width;

    float loaded[staged_floats / threads];
#pragma unroll
    for (int k = 0, i = threadIdx.x; k < staged_floats / threads; ++k, i += threads)
        loaded[k] = i < outputs * job.terms ? in[i] : 0;
#pragma unroll
    for (int k = 0, i = threadIdx.x; k < staged_floats / threads; ++k, i += threads)
        tile[padded(i)] = loaded[k];
    __syncthreads();

    for (int i = threadIdx.x; i < outputs; i += threads) {
        const int column = i % job.width, start = (i - column) * job.terms + column;
        float total = 0;
        for (int term = 0; term < job.terms; ++term)
            total += tile[padded(start + term * job.width)];
        job.out[first * job.width + i] = total;
    }
}

} // namespace

void run_on_cuda(const integration_job& job, dev::stream& stream)
{
    if (job.terms <= max_staged_terms && job.terms * job.width <= staged_floats / 4) {
        const int sums = staged_floats / (job.terms * job.width);
        const auto shape = dev::cover(job.sums, sums, threads);
        return dev::launch(integrate_staged, shape, stream, job, sums);
    }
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
