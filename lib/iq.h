// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "integers.h"
#include <complex>

namespace gr::gpudsp {

//! A gr_complex for code that both back ends compile. A kernel loads and stores it in one
//! instruction, and its product vectorizes, as it has no checks for NaN.
struct alignas(8) iq {
    float re, im;
};

GPUDSP_SHARED inline iq operator+(iq a, iq b) { return { a.re + b.re, a.im + b.im }; }
GPUDSP_SHARED inline iq operator-(iq a, iq b) { return { a.re - b.re, a.im - b.im }; }
GPUDSP_SHARED inline iq operator*(iq a, float b) { return { a.re * b, a.im * b }; }
GPUDSP_SHARED inline iq operator*(iq a, iq b)
{
    return { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}
GPUDSP_SHARED inline iq conj(iq a) { return { a.re, -a.im }; }
GPUDSP_SHARED inline float norm(iq a) { return a.re * a.re + a.im * a.im; }

//! The type that such code uses for a port's float or gr_complex.
template <class T>
using element = std::conditional_t<std::is_same_v<T, float>, float, iq>;

inline iq* as_iq(std::complex<float>* samples) { return reinterpret_cast<iq*>(samples); }

} // namespace gr::gpudsp
