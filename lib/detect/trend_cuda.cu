// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/trend.h"
#include "device/cuda.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 128;
constexpr int warp = 32;
constexpr int loads_ahead = 8;
constexpr unsigned all_lanes = 0xffffffff;

__device__ __forceinline__ int highest(unsigned mask) { return 31 - __clz(mask); }

//! \p rises after the non-zero cells and the falls that two masks of lanes mark.
__device__ __forceinline__ int rises_after(int rises, unsigned present, unsigned falls)
{
    return falls ? __popc(present >> highest(falls)) - 1 : rises + __popc(present);
}

/*
 * A warp owns a row and walks along it, one cell per lane. Ballots tell each lane where
 * the nearest non-zero cell and the nearest fall are, however many zeros lie between.
 */
template <class T>
__global__ void __launch_bounds__(threads) check_rows(const trend_job<T> job)
{
    const std::int64_t row =
        std::int64_t{ blockIdx.x } * (threads / warp) + threadIdx.x / warp;
    if (row >= job.rows)
        return;
    const int lane = threadIdx.x % warp;
    const unsigned before = (1u << lane) - 1, up_to = before << 1 | 1;
    const T* in = job.in + row * job.cols + lane;
    std::int32_t* out = job.out + row * job.cols + lane;

    T last = 0;
    int rises = job.duration;
    for (int first = 0; first < job.cols; first += loads_ahead * warp) {
        T values[loads_ahead];
#pragma unroll
        for (int i = 0; i < loads_ahead; ++i)
            values[i] =
                first + i * warp + lane < job.cols ? __ldg(in + first + i * warp) : 0;
#pragma unroll
        for (int i = 0; i < loads_ahead; ++i) {
            const T value = values[i];
            const unsigned present = __ballot_sync(all_lanes, value != 0);
            const T nearest = __shfl_sync(all_lanes, value, highest(present & before));
            const T earlier = present & before ? nearest : last;
            const unsigned falls =
                __ballot_sync(all_lanes, value != 0 && earlier != 0 && value < earlier);
            const int own_rises = rises_after(rises, present & up_to, falls & up_to);

            const int col = first + i * warp + lane;
            if (col < job.cols)
                out[first + i * warp] = job.verdict(col, value, earlier != 0, own_rises);
            last = __shfl_sync(all_lanes, value != 0 ? value : earlier, warp - 1);
            rises = __shfl_sync(all_lanes, own_rises, warp - 1);
        }
    }
}

} // namespace

template <class T>
void run_on_cuda(const trend_job<T>& job, dev::stream& stream)
{
    dev::launch(
        check_rows<T>, dev::cover(job.rows, threads / warp, threads), stream, job);
}

template void run_on_cuda(const trend_job<std::int32_t>&, dev::stream&);
template void run_on_cuda(const trend_job<float>&, dev::stream&);

} // namespace gr::gpudsp
