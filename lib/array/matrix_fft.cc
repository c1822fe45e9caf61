// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/matrix_fft.h"
#include "array/unit_root.h"
#include "integers.h"
#include <algorithm>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

std::size_t bands_of(int lines) { return divide_up(lines, lanes::width); }

//! A band is eight lines. The last may overlap the one before, so that none is ragged.
int first_of(std::size_t band, int lines)
{
    return std::min(static_cast<int>(band) * lanes::width, lines - lanes::width);
}

//! The processor does not foresee reads that go down a column.
template <class T>
GPUDSP_INLINE void prefetch_next_band(const T* row)
{
    constexpr int for_reading = 0, second_cache = 2;
    __builtin_prefetch(row + lanes::width, for_reading, second_cache);
}

} // namespace

std::optional<matrix_fft> matrix_fft::of(int size, bool forward)
{
    int height = static_cast<int>(std::sqrt(size));
    while (size % height != 0)
        --height;
    if (height < lanes::width || largest_prime_in(size) > lane_fft::max_prime)
        return {};
    return matrix_fft(height, size / height, forward);
}

matrix_fft::matrix_fft(int height, int width, bool forward)
    : d_height(height),
      d_width(width),
      d_pitch(width | 1),
      d_forward(forward),
      d_down(height),
      d_across(width),
      d_twiddles(bands_of(width) * height),
      d_columns(height),
      d_rows(bands_of(height) * d_pitch)
{
    for (std::size_t i = 0; i < d_twiddles.size(); ++i)
        for (int lane = 0; lane < lanes::width; ++lane) {
            const int row = static_cast<int>(i % height);
            const complex twiddle =
                unit_root(row * (first_of(i / height, width) + lane), height * width);
            d_twiddles[i].re[lane] = twiddle.real();
            d_twiddles[i].im[lane] = twiddle.imag();
        }
}

// An inverse is a transform between two conjugations.
GPUDSP_VECTORIZE void matrix_fft::transform_columns(const complex* in,
                                                    const float* weights)
{
    const std::ptrdiff_t height = d_height, width = d_width;
    const float sign = d_forward ? 1 : -1;
    lanes* const columns = d_columns.data();
    for (std::size_t band = 0; band < bands_of(d_width); ++band) {
        const int left = first_of(band, d_width);
        for (int row = 0; row < height; ++row) {
            const std::ptrdiff_t first = row * width + left;
            prefetch_next_band(in + first);
            lanes x = load_lanes(in + first);
            if (weights) {
                prefetch_next_band(weights + first);
                x = weighed(x, weights + first);
            }
            columns[row] = { x.re, x.im * sign };
        }
        d_down.run(columns);

        const lanes* twiddles = &d_twiddles[band * height];
        for (std::size_t other = 0; other < bands_of(d_height); ++other) {
            const int top = first_of(other, d_height);
            lanes square[lanes::width];
#pragma GCC unroll 8
            for (int i = 0; i < lanes::width; ++i)
                square[i] = columns[d_down.place_of(top + i)] * twiddles[top + i];
            transpose_square(square);
            lanes* const to = &d_rows[other * d_pitch + left];
#pragma GCC unroll 8
            for (int i = 0; i < lanes::width; ++i)
                to[i] = { square[i].re, square[i].im };
        }
    }
}

// Bin k of row r is bin `k height + r` of the whole. They are written in that order.
GPUDSP_VECTORIZE void matrix_fft::transform_rows(complex* out)
{
    const int height = d_height, pitch = d_pitch;
    const float sign = d_forward ? 1 : -1;
    for (std::size_t band = 0; band < bands_of(height); ++band)
        d_across.run(&d_rows[band * pitch]);
    for (int k = 0; k < d_width; ++k, out += height) {
        const lanes* bins = &d_rows[d_across.place_of(k)];
        for (std::size_t band = 0; band < bands_of(height); ++band, bins += pitch)
            store_lanes({ bins->re, bins->im * sign }, out + first_of(band, height));
    }
}

void matrix_fft::run(const complex* in, const float* weights, complex* out)
{
    transform_columns(in, weights);
    transform_rows(out);
}

} // namespace gr::gpudsp
