// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/lane_fft.h"
#include "array/unit_root.h"
#include "integers.h"

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

// Stands for any other odd radix, whose loops are not unrolled.
constexpr int any_radix = lane_fft::max_prime;

//! Largest first, with twos in pairs. Radix 8 would not fit in AVX's 16 registers.
std::vector<int> radices_of(int length)
{
    std::vector<int> radices;
    for (; length > 1; length /= radices.back()) {
        const int prime = largest_prime_in(length);
        radices.push_back(prime == 2 && length > 2 ? 4 : prime);
    }
    return radices;
}

GPUDSP_INLINE void dft(const lanes (&x)[2], lanes (&y)[2])
{
    y[0] = x[0] + x[1];
    y[1] = x[0] - x[1];
}

GPUDSP_INLINE void dft(const lanes (&x)[4], lanes (&y)[4])
{
    const lanes even_sum = x[0] + x[2], even_difference = x[0] - x[2];
    const lanes odd_sum = x[1] + x[3], odd_difference = times_i(x[1] - x[3]);
    y[0] = even_sum + odd_sum;
    y[1] = even_difference - odd_difference;
    y[2] = even_sum - odd_sum;
    y[3] = even_difference + odd_difference;
}

//! Points n and -n share their products, as do bins. It spoils \p x.
GPUDSP_INLINE void odd_dft(int radix, const complex* roots, lanes* x, lanes* y)
{
    y[0] = x[0];
#pragma GCC unroll 8
    for (int n = 1; n <= radix / 2; ++n) {
        const lanes sum = x[n] + x[radix - n];
        x[radix - n] = x[n] - x[radix - n];
        x[n] = sum;
        y[0] = y[0] + sum;
    }
#pragma GCC unroll 8
    for (int k = 1; k <= radix / 2; ++k) {
        lanes even = x[0] + x[1] * roots->real(), odd = x[radix - 1] * roots->imag();
        ++roots;
#pragma GCC unroll 8
        for (int n = 2; n <= radix / 2; ++n, ++roots) {
            even = even + x[n] * roots->real();
            odd = odd + x[radix - n] * roots->imag();
        }
        y[k] = even + times_i(odd);
        y[radix - k] = even - times_i(odd);
    }
}

template <int Radix, bool HasTwiddles>
GPUDSP_INLINE void split(lanes* __restrict points, int length, const lane_fft::pass& now)
{
    const int radix = Radix == any_radix ? now.radix : Radix;
    const std::ptrdiff_t step = HasTwiddles ? now.step : 1;
    const complex *roots = now.roots.data(), *twiddles = now.twiddles.data();
    for (lanes* part = points; part < points + length; part += radix * step)
        for (int i = 0; i < step; ++i) {
            lanes x[Radix], y[Radix];
#pragma GCC unroll 16
            for (int n = 0; n < radix; ++n)
                x[n] = { part[i + n * step].re, part[i + n * step].im };
            if constexpr (Radix % 2 == 0)
                dft(x, y);
            else
                odd_dft(radix, roots, x, y);
#pragma GCC unroll 16
            for (int k = 0; k < radix; ++k)
                part[i + k * step] =
                    HasTwiddles && k > 0 ? y[k] * twiddles[i * radix + k] : y[k];
        }
}

template <int Radix, int... Others>
GPUDSP_INLINE void split_by_one_of(lanes* points, int length, const lane_fft::pass& now)
{
    if constexpr (sizeof...(Others) > 0)
        if (now.radix != Radix)
            return split_by_one_of<Others...>(points, length, now);
    if (now.step > 1)
        split<Radix, true>(points, length, now);
    else
        split<Radix, false>(points, length, now);
}

} // namespace

lane_fft::lane_fft(int length)
{
    for (const int radix : radices_of(length)) {
        const int parts = static_cast<int>(d_places.size());
        pass& now = d_passes.emplace_back(pass{ radix, length / parts / radix, {}, {} });
        for (int k = 1; k <= radix / 2; ++k)
            for (int n = 1; n <= radix / 2; ++n)
                now.roots.push_back(unit_root(k * n, radix));
        for (int i = 0; i < now.step; ++i)
            for (int k = 0; k < radix; ++k)
                now.twiddles.push_back(unit_root(i * k, radix * now.step));
        for (int bin = parts; bin < parts * radix; ++bin)
            d_places.push_back(d_places[bin - parts] + now.step);
    }
}

GPUDSP_VECTORIZE void lane_fft::run(lanes* points) const
{
    for (const pass& now : d_passes)
        split_by_one_of<4, 2, 3, 5, 7, 11, 13, any_radix>(
            points, static_cast<int>(d_places.size()), now);
}

} // namespace gr::gpudsp
