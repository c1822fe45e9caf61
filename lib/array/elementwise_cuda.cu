// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/elementwise.h"
#include "array/noise.h"
#include "array/rearrange.h"
#include "device/for_each.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int depth = 8;
constexpr int tile = threads * depth;

// A thread owns `depth` elements, a block's width apart, and has all their loads in
// flight at once. Wider loads need an alignment that circular buffers lack.
template <class Formula>
__global__ void map(const map_job<Formula> job)
{
    const std::size_t first = std::size_t{ blockIdx.x } * tile + threadIdx.x;
    if (first + tile - threads >= job.count) {
        for (std::size_t i = first; i < job.count; i += threads)
            job.out[i] = job(i);
        return;
    }
    typename Formula::output values[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k)
        values[k] = job(first + k * threads);
#pragma unroll
    for (int k = 0; k < depth; ++k)
        job.out[first + k * threads] = values[k];
}

} // namespace

template <class Formula>
void run_on_cuda(const map_job<Formula>& job, dev::stream& stream)
{
    dev::launch(map<Formula>, dev::cover(job.count, tile, threads), stream, job);
}

template void run_on_cuda(const map_job<formula::sum<float>>&, dev::stream&);
template void run_on_cuda(const map_job<formula::sum<iq>>&, dev::stream&);
template void run_on_cuda(const map_job<formula::product<float>>&, dev::stream&);
template void run_on_cuda(const map_job<formula::product<iq>>&, dev::stream&);
template void run_on_cuda(const map_job<formula::conjugate_product>&, dev::stream&);
template void run_on_cuda(const map_job<formula::scale<float>>&, dev::stream&);
template void run_on_cuda(const map_job<formula::scale<iq>>&, dev::stream&);
template void run_on_cuda(const map_job<formula::real_part>&, dev::stream&);
template void run_on_cuda(const map_job<formula::power>&, dev::stream&);
template void run_on_cuda(const map_job<formula::magnitude>&, dev::stream&);
template void run_on_cuda(const map_job<formula::angle>&, dev::stream&);
template void run_on_cuda(const map_job<formula::phase_step>&, dev::stream&);
template void run_on_cuda(const map_job<formula::from_real>&, dev::stream&);
template void run_on_cuda(const map_job<formula::from_parts>&, dev::stream&);
template void run_on_cuda(const map_job<formula::widen>&, dev::stream&);
template void run_on_cuda(const map_job<formula::logarithm>&, dev::stream&);
GPUDSP_GRID_JOB(noise_draw);
GPUDSP_GRID_JOB(row_copy);
GPUDSP_GRID_JOB(gather<iq>);
GPUDSP_TRANSPOSING_JOB(transposition<float>);
GPUDSP_TRANSPOSING_JOB(transposition<iq>);

} // namespace gr::gpudsp
