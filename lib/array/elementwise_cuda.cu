// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/elementwise.h"
#include "device/cuda.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int depth = 8;
constexpr int tile = threads * depth;

// A thread owns `depth` elements, a block's width apart, and has all their loads in
// flight at once. Wider loads need an alignment that circular buffers lack.
template <class Function, class Out>
__global__ void map(Function function, Out* out, std::size_t count)
{
    const std::size_t first = std::size_t{ blockIdx.x } * tile + threadIdx.x;
    if (first + tile - threads >= count) {
        for (std::size_t i = first; i < count; i += threads)
            out[i] = function(i);
        return;
    }
    Out values[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k)
        values[k] = function(first + k * threads);
#pragma unroll
    for (int k = 0; k < depth; ++k)
        out[first + k * threads] = values[k];
}

template <class Function, class Out>
void launch_map(const Function& function,
                Out* out,
                std::size_t count,
                dev::stream& stream)
{
    dev::launch(map<Function, Out>,
                dev::cover(count, tile, threads),
                stream,
                function,
                out,
                count);
}

template <int Inputs>
struct sum {
    sum_job job;
    __device__ float operator()(std::size_t i) const
    {
        float total = job.in[0][i];
#pragma unroll
        for (int port = 1; port < Inputs; ++port)
            total += job.in[port][i];
        return total;
    }
};

template <int Inputs>
void launch_sum(const sum_job& job, dev::stream& stream)
{
    if constexpr (Inputs < sum_job::max_inputs)
        if (job.inputs > Inputs)
            return launch_sum<Inputs + 1>(job, stream);
    launch_map(sum<Inputs>{ job }, job.out, job.count, stream);
}

} // namespace

template <class Formula>
void run_on_cuda(const map_job<Formula>& job, dev::stream& stream)
{
    launch_map(job, job.out, job.count, stream);
}

#define INSTANTIATE(F) template void run_on_cuda(const map_job<F>&, dev::stream&);
GPUDSP_EACH_FORMULA(INSTANTIATE)

void run_on_cuda(const sum_job& job, dev::stream& stream) { launch_sum<1>(job, stream); }

} // namespace gr::gpudsp
