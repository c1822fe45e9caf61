// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The filters that are no fir_engine's. The CPU's loops are beside their blocks.

#include "device/backend.h"
#include "integers.h"
#include <complex>

namespace gr::gpudsp {

//! Positions are counted in ticks from `in`. Samples lie `arms` arms apart.
constexpr std::int64_t ticks_per_arm = std::int64_t{ 1 } << 32;

//! A polyphase filter that is read at any position, between its arms too.
template <class T>
struct arb_resampling_job {
    //! For each arm, `length` taps, the oldest sample's first, and then as many slopes,
    //! which are the differences to the next arm's taps.
    const float* table;
    int arms, length;

    const T* past; //!< The `length - 1` samples before `in`.
    const T* in;
    T* out;
    std::int64_t count;       //!< Of outputs.
    std::int64_t start, step; //!< Output m lies at `start + m step`, under 2^31 arms.

    struct place {
        int newest; //!< The last sample under the taps.
        const float* taps;
        float fraction; //!< Of the way to the next arm.
    };

    GPUDSP_SHARED place place_of(std::int64_t output) const
    {
        const auto ticks = static_cast<std::uint64_t>(start + output * step);
        const auto arm = static_cast<int>(ticks / ticks_per_arm);
        return { arm / arms,
                 table + std::ptrdiff_t{ 2 } * length * (arm % arms),
                 static_cast<float>(static_cast<std::uint32_t>(ticks)) / ticks_per_arm };
    }
};

template <class T>
void run_on_cpu(const arb_resampling_job<T>& job);
template <class T>
void run_on_cuda(const arb_resampling_job<T>& job, dev::stream& stream);

//! `out[r][c] = sum kernel[i][j] in[r + below() - i][c + right() - j]`, in each frame.
struct convolution_2d_job {
    const float* in;
    float* out;
    std::size_t frames;
    int rows, cols;
    const float* kernel;
    int kernel_rows, kernel_cols;

    GPUDSP_SHARED int below() const { return (kernel_rows - 1) / 2; }
    GPUDSP_SHARED int right() const { return (kernel_cols - 1) / 2; }
};

void run_on_cpu(const convolution_2d_job& job);
void run_on_cuda(const convolution_2d_job& job, dev::stream& stream);

//! y += alpha (x - y) down each of `width` columns. Complex items are two columns each.
struct single_pole_job {
    //! A GPU takes this many floats at a time, or one tile's rows if that is more.
    static constexpr std::size_t round_floats = std::size_t{ 1 } << 25;
    //! The fewest rows in a tile.
    static constexpr std::size_t tile_rows = 136;

    const float* in;
    float* out;
    std::size_t rows;
    int width;
    double alpha;
    double* state;   //!< The last output of each column.
    double* carries; //!< For a GPU: a value for each column of each tile of a round.
};

void run_on_cpu(const single_pole_job& job);
void run_on_cuda(const single_pole_job& job, dev::stream& stream);

} // namespace gr::gpudsp
