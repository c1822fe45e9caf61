// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Eight complex numbers side by side, in the processor's vector registers.
//
// All of it is inlined, so that it takes the instruction set of the function that uses
// it.

#include "vectorize.h"
#include <complex>
#include <cstring>

namespace gr::gpudsp {

struct alignas(64) lanes {
    static constexpr int width = 8;
    using floats = float __attribute__((vector_size(width * sizeof(float))));
    using pairs = double __attribute__((vector_size(sizeof(floats)))); //!< Only to move.

    floats re, im;
};

GPUDSP_INLINE lanes operator+(const lanes& a, const lanes& b)
{
    return { a.re + b.re, a.im + b.im };
}

GPUDSP_INLINE lanes operator-(const lanes& a, const lanes& b)
{
    return { a.re - b.re, a.im - b.im };
}

GPUDSP_INLINE lanes operator*(const lanes& a, float b) { return { a.re * b, a.im * b }; }

GPUDSP_INLINE lanes operator*(const lanes& a, const std::complex<float>& b)
{
    return { a.re * b.real() - a.im * b.imag(), a.re * b.imag() + a.im * b.real() };
}

GPUDSP_INLINE lanes operator*(const lanes& a, const lanes& b)
{
    return { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}

GPUDSP_INLINE lanes weighed(const lanes& a, const float* weights)
{
    lanes::floats b;
    std::memcpy(&b, weights, sizeof b);
    return { a.re * b, a.im * b };
}

GPUDSP_INLINE lanes times_i(const lanes& a) { return { -a.im, a.re }; }

//! Numbers the floats of both from 0 to 15. \p a gets the \p Picks, and \p b the floats
//! that are \p Further on.
template <int Further, int... Picks>
GPUDSP_INLINE void shuffle(lanes::floats& a, lanes::floats& b)
{
#ifdef __clang__
    const lanes::floats first = __builtin_shufflevector(a, b, Picks...);
    b = __builtin_shufflevector(a, b, (Picks + Further)...);
#else
    using places = int __attribute__((vector_size(sizeof a)));
    const lanes::floats first = __builtin_shuffle(a, b, places{ Picks... });
    b = __builtin_shuffle(a, b, places{ (Picks + Further)... });
#endif
    a = first;
}

// Each of these is one instruction of AVX for each vector.
GPUDSP_INLINE void trade_halves(lanes::floats& a, lanes::floats& b)
{
    shuffle<4, 0, 1, 2, 3, 8, 9, 10, 11>(a, b);
}

GPUDSP_INLINE void zip_halves(lanes::floats& a, lanes::floats& b)
{
    shuffle<2, 0, 8, 1, 9, 4, 12, 5, 13>(a, b);
}

GPUDSP_INLINE void unzip_halves(lanes::floats& a, lanes::floats& b)
{
    shuffle<1, 0, 2, 8, 10, 4, 6, 12, 14>(a, b);
}

GPUDSP_INLINE lanes load_lanes(const std::complex<float>* from)
{
    lanes::floats a, b;
    std::memcpy(&a, from, sizeof a);
    std::memcpy(&b, from + lanes::width / 2, sizeof b);
    trade_halves(a, b);
    unzip_halves(a, b);
    return { a, b };
}

GPUDSP_INLINE void store_lanes(const lanes& x, std::complex<float>* to)
{
    lanes::floats a = x.re, b = x.im;
    zip_halves(a, b);
    trade_halves(a, b);
    std::memcpy(static_cast<void*>(to), &a, sizeof a);
    std::memcpy(static_cast<void*>(to + lanes::width / 2), &b, sizeof b);
}

GPUDSP_INLINE lanes gather_lanes(const std::complex<float>* from,
                                 const std::size_t (&places)[lanes::width])
{
    const auto whole = [&](int lane) {
        double both;
        std::memcpy(&both, from + places[lane], sizeof both);
        return both;
    };
    auto a = lanes::floats(lanes::pairs{ whole(0), whole(1), whole(4), whole(5) });
    auto b = lanes::floats(lanes::pairs{ whole(2), whole(3), whole(6), whole(7) });
    unzip_halves(a, b);
    return { a, b };
}

GPUDSP_INLINE void scatter_lanes(const lanes& x,
                                 std::complex<float>* to,
                                 const std::size_t (&places)[lanes::width])
{
    std::complex<float> numbers[lanes::width];
    store_lanes(x, numbers);
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes::width; ++lane)
        std::memcpy(to + places[lane], numbers + lane, sizeof *to);
}

GPUDSP_INLINE void transpose_square(lanes (&rows)[lanes::width])
{
#pragma GCC unroll 4
    for (const int i : { 0, 1, 4, 5 }) {
        zip_halves(rows[i].re, rows[i + 2].re);
        zip_halves(rows[i].im, rows[i + 2].im);
    }
#pragma GCC unroll 4
    for (const int i : { 0, 2, 4, 6 }) {
        zip_halves(rows[i].re, rows[i + 1].re);
        zip_halves(rows[i].im, rows[i + 1].im);
    }
#pragma GCC unroll 4
    for (const int i : { 0, 1, 2, 3 }) {
        trade_halves(rows[i].re, rows[i + 4].re);
        trade_halves(rows[i].im, rows[i + 4].im);
    }
}

} // namespace gr::gpudsp
