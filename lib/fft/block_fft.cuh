// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/cuda.cuh"
#include "fft/butterfly.cuh"
#include "integers.h"
#include <cmath>
#include <vector>

namespace gr::gpudsp {

/*!
 * A Fourier transform of R0 R1 R2 points by one thread block, made for convolution.
 *
 * Each thread holds R0 points in registers. In time order, thread t has the points
 * t + i threads. The spectrum stays in whatever order the three passes leave it, since
 * all that happens to it is a product with another spectrum in that order.
 *
 * Point (i0, i1, i2) keeps one place in shared memory, and each pass transforms along one
 * index, so a thread only overwrites what it has read. After the first pass the R0 planes
 * are independent, and each belongs to a part of one warp: only one exchange each way
 * needs the whole block.
 */
template <int R0, int R1, int R2, int BlocksPerProcessor>
struct block_fft {
    static constexpr int size = R0 * R1 * R2;
    static constexpr int points = R0;
    static constexpr int threads = R1 * R2;
    static constexpr int blocks_per_processor = BlocksPerProcessor;
    static constexpr int team = threads / R0; //!< Threads that share a plane.
    static_assert(team <= 32 && R1 <= R0 && R2 <= R0);

    // Padded so that neither rows, nor the planes in half a warp, meet in a bank.
    static constexpr int row_pitch = R2 + 2;
    static constexpr int plane_pitch = round_up(R1 * row_pitch, 16) + team % 16;
    static constexpr std::size_t shared_bytes = R0 * plane_pitch * sizeof(float2);

    // Where each pass's twiddles start in the table.
    static constexpr int middle_in = 0;
    static constexpr int last_in = middle_in + R0;
    static constexpr int middle_out = last_in + R0 * R1;
    static constexpr int first_out = middle_out + R2;

    static std::vector<float4> twiddle_table()
    {
        std::vector<float4> table;
        append<R1>(table, R0, [](int k0) { return 1.0 * k0 / (R0 * R1); });
        append<R2>(table, R0 * R1, [](int slot) {
            const int thread = slot % threads;
            const int k1 = thread % team + slot / threads * team;
            return 1.0 * (thread / team + R0 * k1) / size;
        });
        append<R1>(table, R2, [](int n2) { return 1.0 * n2 / threads; });
        append<R0>(table, threads, [](int thread) { return 1.0 * thread / size; });
        return table;
    }

    /*!
     * The first of the places, plane_pitch apart, that are the thread's own before
     * forward() and after inverse().
     */
    static __device__ __forceinline__ float2* own_pillar(float2* shared,
                                                         unsigned thread = threadIdx.x)
    {
        return shared + thread / R2 * row_pitch + thread % R2;
    }

    /*!
     * The block must be past a barrier since it last used \p shared. If it does several
     * transforms side by side, \p x may be the points of any \p thread of any of them:
     * the one whose memory is at `shared + shift`.
     */
    static __device__ __forceinline__ void forward(float2 (&x)[points],
                                                   float2* shared,
                                                   const float4* table,
                                                   int shift = 0,
                                                   unsigned thread = threadIdx.x)
    {
        transform<R0>(x);
#pragma unroll
        for (int k0 = 0; k0 < R0; ++k0)
            own_pillar(shared + shift, thread)[k0 * plane_pitch] = x[k0];
        const twiddles<R1> by_plane(table + middle_in + threadIdx.x / team);
        __syncthreads();

#pragma unroll
        for (int turn = 0; turn < R0 / R1; ++turn)
            transform_column(own_plane(shared) + own_index(turn), by_plane);
        __syncwarp();

#pragma unroll
        for (int turn = 0; turn < R0 / R2; ++turn) {
            const twiddles<R2> by_row(table + last_in + turn * threads + threadIdx.x);
            const float4* row = own_row(shared, turn);
#pragma unroll
            for (int i = 0; i < R2 / 2; ++i) {
                const float4 pair = row[i];
                x[turn * R2 + 2 * i] = make_float2(pair.x, pair.y);
                x[turn * R2 + 2 * i + 1] = make_float2(pair.z, pair.w);
            }
            transform<R2>(x + turn * R2, by_row);
        }
    }

    /*!
     * The inverse, not scaled. It is the forward transform's passes in reverse order,
     * between two swaps of the real and imaginary parts, which cost nothing.
     */
    static __device__ __forceinline__ void inverse(float2 (&x)[points],
                                                   float2* shared,
                                                   const float4* table,
                                                   int shift = 0,
                                                   unsigned thread = threadIdx.x)
    {
        swap_parts(x);
#pragma unroll
        for (int turn = 0; turn < R0 / R2; ++turn) {
            float2* y = x + turn * R2;
            transform<R2>(y);
            float4* row = own_row(shared, turn);
#pragma unroll
            for (int i = 0; i < R2 / 2; ++i)
                row[i] = { y[2 * i].x, y[2 * i].y, y[2 * i + 1].x, y[2 * i + 1].y };
        }
        __syncwarp();

#pragma unroll
        for (int turn = 0; turn < R0 / R1; ++turn)
            transform_column(own_plane(shared) + own_index(turn),
                             twiddles<R1>(table + middle_out + own_index(turn)));
        const twiddles<R0> by_thread(table + first_out + thread);
        __syncthreads();

#pragma unroll
        for (int k0 = 0; k0 < R0; ++k0)
            x[k0] = own_pillar(shared + shift, thread)[k0 * plane_pitch];
        transform<R0>(x, by_thread);
        swap_parts(x);
    }

private:
    template <int Radix, class Turns>
    static void append(std::vector<float4>& table, int slots, Turns turns)
    {
        for (int slot = 0; slot < slots; ++slot)
            table.push_back(twiddles<Radix>::entry_for(turns(slot)));
    }

    static __device__ __forceinline__ float2* own_plane(float2* shared)
    {
        return shared + threadIdx.x / team * plane_pitch;
    }

    //! The column or row of its plane that the thread takes in this turn.
    static __device__ __forceinline__ int own_index(int turn)
    {
        return threadIdx.x % team + turn * team;
    }

    static __device__ __forceinline__ float4* own_row(float2* shared, int turn)
    {
        return reinterpret_cast<float4*>(own_plane(shared) + own_index(turn) * row_pitch);
    }

    static __device__ __forceinline__ void transform_column(float2* column,
                                                            const twiddles<R1>& given)
    {
        float2 y[R1];
#pragma unroll
        for (int i = 0; i < R1; ++i)
            y[i] = column[i * row_pitch];
        transform<R1>(y, given);
#pragma unroll
        for (int i = 0; i < R1; ++i)
            column[i * row_pitch] = y[i];
    }

    static __device__ __forceinline__ void swap_parts(float2 (&x)[points])
    {
#pragma unroll
        for (int i = 0; i < points; ++i)
            x[i] = { x[i].y, x[i].x };
    }
};

//! y = x H, or y += x H.
template <class Fft, bool Add>
__device__ __forceinline__ void apply_spectrum(const float4* spectrum,
                                               const float2 (&x)[Fft::points],
                                               float2 (&y)[Fft::points])
{
#pragma unroll
    for (int i = 0; i < Fft::points; i += 2) {
        const float4 pair = __ldg(spectrum + i / 2 * Fft::threads + threadIdx.x);
        const float2 even{ pair.x, pair.y }, odd{ pair.z, pair.w };
        y[i] = Add ? multiply_add(x[i], even, y[i]) : x[i] * even;
        y[i + 1] = Add ? multiply_add(x[i + 1], odd, y[i + 1]) : x[i + 1] * odd;
    }
}

// A block turns one set of taps into its spectrum, in place and in the transform's order.
template <class Fft>
static __global__ void __launch_bounds__(Fft::threads)
    transform_taps(float2* taps, const float4* twiddles)
{
    extern __shared__ float4 shared_pairs[];
    taps += std::int64_t{ blockIdx.x } * Fft::size;

    float2 x[Fft::points];
#pragma unroll
    for (int i = 0; i < Fft::points; ++i)
        x[i] = taps[i * Fft::threads + threadIdx.x];
    Fft::forward(x, reinterpret_cast<float2*>(shared_pairs), twiddles);
#pragma unroll
    for (int i = 0; i < Fft::points; i += 2)
        reinterpret_cast<float4*>(taps)[i / 2 * Fft::threads + threadIdx.x] = {
            x[i].x, x[i].y, x[i + 1].x, x[i + 1].y
        };
}

//! Enqueues that for \p count sets, which lie one after another.
template <class Fft>
void make_spectra(float2* taps,
                  unsigned count,
                  const float4* twiddles,
                  dev::stream& stream)
{
    dev::launch(transform_taps<Fft>,
                { count, Fft::threads, Fft::shared_bytes },
                stream,
                taps,
                twiddles);
}

} // namespace gr::gpudsp
