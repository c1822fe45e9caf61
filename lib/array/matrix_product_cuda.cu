// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/matrix_product.h"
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
    iq sums[Outputs][depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
        at[k] = (std::size_t{ blockIdx.x } * depth + k) * threads + threadIdx.x;
#pragma unroll
        for (int row = 0; row < Outputs; ++row)
            sums[row][k] = job.adds && at[k] < job.count ? job.out[row][at[k]] : iq{};
    }

#pragma unroll 2
    for (int col = 0; col < job.inputs; ++col) {
        iq x[depth];
#pragma unroll
        for (int k = 0; k < depth; ++k)
            x[k] = at[k] < job.count ? job.in[col][at[k]] : iq{};
#pragma unroll
        for (int row = 0; row < Outputs; ++row) {
            const iq w = job.weights[row * job.pitch + col];
#pragma unroll
            for (int k = 0; k < depth; ++k) {
                iq& sum = sums[row][k];
                sum.re = sum.re + w.re * x[k].re - w.im * x[k].im;
                sum.im = sum.im + w.re * x[k].im + w.im * x[k].re;
            }
        }
    }

#pragma unroll
    for (int row = 0; row < Outputs; ++row)
#pragma unroll
        for (int k = 0; k < depth; ++k)
            if (at[k] < job.count)
                job.out[row][at[k]] = sums[row][k];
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
