// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Small Fourier transforms in one thread's registers.

#include "device/complex.cuh"
#include <complex>
#include <utility>

namespace gr::gpudsp {

__host__ __device__ constexpr int reverse_bits(int value, int size)
{
    return size <= 1 ? 0 : (value & 1) * (size / 2) + reverse_bits(value / 2, size / 2);
}

//! exp(-2 pi i k / Size) for each k, summed as a series by the compiler.
template <int Size>
struct unit_roots {
    float re[Size]{}, im[Size]{};

    __host__ __device__ constexpr unit_roots()
    {
        for (int k = 0; k < Size; ++k) {
            double parts[4]{}, term = 1;
            for (int n = 0; n < 40; term *= 2 * M_PI * k / Size / ++n)
                parts[n % 4] += term;
            re[k] = static_cast<float>(parts[0] - parts[2]);
            im[k] = static_cast<float>(parts[3] - parts[1]);
        }
    }
};

__device__ __forceinline__ float2 root_32(int k)
{
    constexpr unit_roots<32> roots;
    return { roots.re[k], roots.im[k] };
}

//! (a, b) becomes (a + w b, a - w b), in six multiply-adds.
__device__ __forceinline__ void butterfly(float2& a, float2& b, float2 w)
{
    const float2 sum = multiply_add(b, w, a);
    b = { fmaf(2, a.x, -sum.x), fmaf(2, a.y, -sum.y) };
    a = sum;
}

//! The same with w = 1.
__device__ __forceinline__ void butterfly(float2& a, float2& b)
{
    const float2 sum = a + b;
    b = a - b;
    a = sum;
}

/*!
 * The twiddles that let a transform of Radix points multiply input n by w^n at no cost
 * of its own. The stage that joins transforms of `span` points needs
 * `w^(Radix / 2 span) exp(-2 pi i k / 2 span)`. The second half of those is the first
 * times -i, so Radix / 2 values serve all stages, each stage's from `span / 2` on.
 */
template <int Radix>
struct twiddles {
    float2 w[Radix / 2];

    /*!
     * From a table's entry, which holds w and its fourth power. The rest is computed,
     * since the transforms are short of cache bandwidth, not of arithmetic.
     */
    __device__ __forceinline__ explicit twiddles(const float4* entry)
    {
        const float4 seeds = __ldg(entry);
        float2 power = make_float2(seeds.x, seeds.y);
#pragma unroll
        for (int span = Radix / 2; span >= 1; span /= 2) {
            w[span / 2] = power;
#pragma unroll
            for (int k = 1; k < span / 2; ++k)
                w[span / 2 + k] = power * root_32(k * 16 / span);
            power = span == Radix / 4 ? make_float2(seeds.z, seeds.w) : power * power;
        }
    }

    //! The entry for w = exp(-2 pi i turns).
    static float4 entry_for(double turns)
    {
        const std::complex<float> w(std::polar(1.0, -2 * M_PI * turns));
        const std::complex<float> fourth(std::polar(1.0, -8 * M_PI * turns));
        return { w.real(), w.imag(), fourth.real(), fourth.imag() };
    }
};

//! Stands for w = 1, where the twiddles are constants.
struct no_twiddles {
};

template <int Span, int Radix>
__device__ __forceinline__ void
join(float2& a, float2& b, int k, const twiddles<Radix>& given)
{
    butterfly(a, b, given.w[Span / 2 + k]);
}

template <int Span>
__device__ __forceinline__ void join(float2& a, float2& b, int k, no_twiddles)
{
    if (k == 0)
        butterfly(a, b);
    else
        butterfly(a, b, root_32(k * 16 / Span));
}

template <int Span, int Radix, class Twiddles>
__device__ __forceinline__ void join_stages(float2 (&v)[Radix], const Twiddles& given)
{
    if constexpr (Span < Radix) {
#pragma unroll
        for (int i = 0; i < Radix / 2; ++i) {
            const int k = i % Span;
            float2& a = v[2 * (i - k) + k];
            float2& b = v[2 * (i - k) + k + Span];
            const bool second_half = Span > 1 && k >= Span / 2;
            if (second_half)
                b = { b.y, -b.x };
            join<Span>(a, b, second_half ? k - Span / 2 : k, given);
        }
        join_stages<2 * Span>(v, given);
    }
}

template <int Radix, int... Index>
__device__ __forceinline__ void
scramble(float2 (&to)[Radix], const float2* from, std::integer_sequence<int, Index...>)
{
    ((to[std::integral_constant<int, reverse_bits(Index, Radix)>::value] = from[Index]),
     ...);
}

//! In place and in natural order: x[k] becomes `sum x[n] w^n exp(-2 pi i n k / Radix)`.
template <int Radix, class Twiddles = no_twiddles>
__device__ __forceinline__ void transform(float2* x, const Twiddles& given = {})
{
    static_assert(Radix <= 32, "the roots are those of 32");
    float2 v[Radix];
    scramble(v, x, std::make_integer_sequence<int, Radix>{});
    join_stages<1>(v, given);
#pragma unroll
    for (int k = 0; k < Radix; ++k)
        x[k] = v[k];
}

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
