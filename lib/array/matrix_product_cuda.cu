// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/matrix_product.h"
#include "device/complex.cuh"
#include "device/cuda.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int depth = 4;

// A thread owns `depth` samples of all the tile's outputs, so each input is read once.
// Ports are separate arrays, and few, which does not suit cuBLAS.
template <int Outputs>
__global__ void multiply(matrix_job job)
{
    std::size_t at[depth];
    float2 sums[Outputs][depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
        at[k] = (std::size_t{ blockIdx.x } * depth + k) * threads + threadIdx.x;
#pragma unroll
        for (int row = 0; row < Outputs; ++row)
            sums[row][k] = job.adds && at[k] < job.count
                               ? dev::as_float2(job.out[row])[at[k]]
                               : float2{};
    }

#pragma unroll 2
    for (int col = 0; col < job.inputs; ++col) {
        float2 x[depth];
#pragma unroll
        for (int k = 0; k < depth; ++k)
            x[k] = at[k] < job.count ? dev::as_float2(job.in[col])[at[k]] : float2{};
#pragma unroll
        for (int row = 0; row < Outputs; ++row) {
            const float2 w = dev::as_float2(job.weights)[row * job.pitch + col];
#pragma unroll
            for (int k = 0; k < depth; ++k) {
                float2& sum = sums[row][k];
                sum.x = sum.x + w.x * x[k].x - w.y * x[k].y;
                sum.y = sum.y + w.x * x[k].y + w.y * x[k].x;
            }
        }
    }

#pragma unroll
    for (int row = 0; row < Outputs; ++row)
#pragma unroll
        for (int k = 0; k < depth; ++k)
            if (at[k] < job.count)
                dev::as_float2(job.out[row])[at[k]] = sums[row][k];
}

} // namespace

void run_on_cuda(const matrix_job& job, dev::stream& stream)
{
    constexpr void (*kernels[matrix_job::max_outputs])(
        matrix_job) = { multiply<1>, multiply<2>, multiply<3>, multiply<4>,
                        multiply<5>, multiply<6>, multiply<7>, multiply<8> };
    dev::launch(kernels[job.outputs - 1],
                dev::cover(job.count, threads * depth, threads),
                stream,
                job);
}

} // namespace gr::gpudsp
