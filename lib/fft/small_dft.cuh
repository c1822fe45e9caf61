// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Fourier transforms of small sizes, in one thread's registers.

#include "fft/butterfly.cuh"

namespace gr::gpudsp {

//! For an odd size, by the definition. Points n and -n share their products, as do bins.
template <int Size>
__device__ __forceinline__ void odd_dft(float2 (&x)[Size])
{
    constexpr unit_roots<Size> roots;
    const float2 first = x[0];
    float2 sums[Size / 2 + 1], differences[Size / 2 + 1];
#pragma unroll
    for (int n = 1; n <= Size / 2; ++n) {
        sums[n] = x[n] + x[Size - n];
        differences[n] = x[n] - x[Size - n];
        x[0] = x[0] + sums[n];
    }
#pragma unroll
    for (int k = 1; k <= Size / 2; ++k) {
        float2 even = first, odd{};
#pragma unroll
        for (int n = 1; n <= Size / 2; ++n) {
            even = multiply_add(sums[n], roots.re[n * k % Size], even);
            odd = multiply_add(differences[n], roots.im[n * k % Size], odd);
        }
        x[k] = { even.x - odd.y, even.y + odd.x };
        x[Size - k] = { even.x + odd.y, even.y - odd.x };
    }
}

//! The highest power of its least prime that divides \p size.
__host__ __device__ constexpr int prime_power_in(int size)
{
    int prime = 2, power = 1;
    while (prime < size && size % prime != 0)
        ++prime;
    while (size % (power * prime) == 0)
        power *= prime;
    return power;
}

/*!
 * In place and in natural order. Where the size has two parts with no factor in common,
 * Good and Thomas's numbering joins their transforms with no twiddles.
 */
template <int Size>
__device__ __forceinline__ void dft(float2 (&x)[Size])
{
    constexpr int width = prime_power_in(Size), height = Size / width;
    if constexpr (height > 1) {
        float2 grid[height][width];
#pragma unroll
        for (int b = 0; b < width; ++b) {
            float2 column[height];
#pragma unroll
            for (int a = 0; a < height; ++a)
                column[a] = x[(a * width + b * height) % Size];
            dft(column);
#pragma unroll
            for (int a = 0; a < height; ++a)
                grid[a][b] = column[a];
        }
#pragma unroll
        for (int a = 0; a < height; ++a)
            dft(grid[a]);
#pragma unroll
        for (int k = 0; k < Size; ++k)
            x[k] = grid[k % height][k % width];
    } else if constexpr (Size % 2 == 0) {
        transform<Size>(x);
    } else {
        odd_dft(x);
    }
}

//! The same of `x[n] w^n`, where \p entry is twiddles::entry_for() that w.
template <int Size>
__device__ __forceinline__ void dft(float2 (&x)[Size], const float4* entry)
{
    if constexpr ((Size & -Size) == Size) {
        transform<Size>(x, twiddles<Size>(entry));
    } else {
        const float4 seeds = __ldg(entry);
        const float2 w{ seeds.x, seeds.y }, fourth{ seeds.z, seeds.w };
        float2 powers[Size];
#pragma unroll
        for (int n = 1; n < Size; ++n) {
            powers[n] = n == 1   ? w
                        : n < 4  ? powers[n - 1] * w
                        : n == 4 ? fourth
                                 : powers[n - 4] * fourth;
            x[n] = x[n] * powers[n];
        }
        dft(x);
    }
}

} // namespace gr::gpudsp
