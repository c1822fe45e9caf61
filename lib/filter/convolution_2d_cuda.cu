// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "filter/filter_jobs.h"

namespace gr::gpudsp {
namespace {

constexpr int width = 64, lanes = 2; // Of a block, in threads.
constexpr int height = 16;           // Outputs of a thread.
constexpr int max_in_part = 64; // Partial sums limit a large kernel's rounding error.

struct pillar {
    const float* frame;
    int top, col;
    float sums[height];

    //! Adds the terms of \p Taps kernel rows from \p i, in kernel column \p j.
    template <int Taps, bool IsInside>
    __device__ __forceinline__ void add(const convolution_2d_job& job, int i, int j)
    {
        const int first_row = top + job.below() - i - (Taps - 1),
                  from = col + job.right() - j;
        if (!IsInside && (from < 0 || from >= job.cols))
            return;
        float x[height + Taps - 1];
#pragma unroll
        for (int k = 0; k < height + Taps - 1; ++k)
            x[k] = IsInside || (first_row + k >= 0 && first_row + k < job.rows)
                       ? __ldg(frame + (first_row + k) * job.cols + from)
                       : 0;
#pragma unroll
        for (int t = 0; t < Taps; ++t) {
            const float weight = __ldg(job.kernel + (i + t) * job.kernel_cols + j);
#pragma unroll
            for (int k = 0; k < height; ++k)
                sums[k] += weight * x[k + Taps - 1 - t];
        }
    }
};

//! \p Taps divides the kernel's rows, except for a remainder handled row by row.
template <int Taps, bool IsLarge, bool IsInside>
__device__ __forceinline__ void filter(const convolution_2d_job& job, pillar& own)
{
    float totals[height] = {};
    int terms = 0;
    for (int j = 0; j < job.kernel_cols; ++j) {
        if constexpr (IsLarge) {
            for (int i = 0; i < job.kernel_rows;) {
                const int taps = i + Taps <= job.kernel_rows ? Taps : 1;
                taps == Taps ? own.add<Taps, IsInside>(job, i, j)
                             : own.add<1, IsInside>(job, i, j);
                i += taps;
                terms += taps;
                if (terms >= max_in_part) {
                    terms = 0;
#pragma unroll
                    for (int k = 0; k < height; ++k) {
                        totals[k] += own.sums[k];
                        own.sums[k] = 0;
                    }
                }
            }
        } else {
            own.add<Taps, IsInside>(job, 0, j);
        }
    }
#pragma unroll
    for (int k = 0; IsLarge && k < height; ++k)
        own.sums[k] += totals[k];
}

// A thread owns `height` outputs above each other, so a loaded cell serves all the rows
// of a kernel column. Its neighbours in the row share the loads through the cache.
template <int Taps, bool IsLarge>
__global__ void __launch_bounds__(width* lanes) convolve(convolution_2d_job job)
{
    const unsigned across = divide_up(job.cols, width),
                   down = divide_up(job.rows, lanes * height);
    const std::size_t frame =
        std::size_t{ blockIdx.x / across / down } * job.rows * job.cols;
    pillar own{ job.in + frame,
                static_cast<int>((blockIdx.x / across % down * lanes + threadIdx.y) *
                                 height),
                static_cast<int>(blockIdx.x % across * width + threadIdx.x),
                {} };
    const bool is_inside = own.top + job.below() >= job.kernel_rows - 1 &&
                           own.top + height + job.below() <= job.rows &&
                           own.col + job.right() >= job.kernel_cols - 1 &&
                           own.col + job.right() < job.cols;
    if (__all_sync(~0U, is_inside))
        filter<Taps, IsLarge, true>(job, own);
    else
        filter<Taps, IsLarge, false>(job, own);

#pragma unroll
    for (int k = 0; k < height; ++k)
        if (own.col < job.cols && own.top + k < job.rows)
            job.out[frame + (own.top + k) * job.cols + own.col] = own.sums[k];
}

} // namespace

void run_on_cuda(const convolution_2d_job& job, dev::stream& stream)
{
    const bool is_small = job.kernel_cols <= max_in_part;
    const auto kernel = is_small && job.kernel_rows == 3   ? convolve<3, false>
                        : is_small && job.kernel_rows == 5 ? convolve<5, false>
                                                           : convolve<7, true>;
    const std::size_t tiles =
        job.frames * divide_up(job.cols, width) * divide_up(job.rows, lanes * height);
    dev::launch(kernel, { static_cast<unsigned>(tiles), { width, lanes } }, stream, job);
}

} // namespace gr::gpudsp
