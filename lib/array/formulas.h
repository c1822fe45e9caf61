// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What the element-wise blocks compute. Both back ends compile these.

#include "integers.h"
#include <cfloat>
#include <cmath>
#include <cstdint>

namespace gr::gpudsp::formula {

//! A gr_complex that a kernel loads and stores in one instruction.
struct alignas(8) complex {
    float re, im;
};

GPUDSP_SHARED inline complex operator*(complex a, complex b)
{
    return { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}

//! The types of a formula, which takes \p Inputs elements and returns one.
template <class In, class Out, int Inputs = 1>
struct takes {
    using input = In;
    using output = Out;
    static constexpr int inputs = Inputs;
};

template <class T>
struct product : takes<T, T, 2> {
    GPUDSP_SHARED T operator()(T a, T b) const { return a * b; }
};

struct conjugate_product : takes<complex, complex, 2> {
    GPUDSP_SHARED complex operator()(complex a, complex b) const
    {
        return a * complex{ b.re, -b.im };
    }
};

template <class T>
struct scale : takes<T, T> {
    T factor;
    GPUDSP_SHARED T operator()(T x) const { return x * factor; }
};

struct real_part : takes<complex, float> {
    GPUDSP_SHARED float operator()(complex x) const { return x.re; }
};

struct power : takes<complex, float> {
    GPUDSP_SHARED float operator()(complex x) const { return x.re * x.re + x.im * x.im; }
};

struct magnitude : takes<complex, float> {
    GPUDSP_SHARED float operator()(complex x) const { return std::sqrt(power{}(x)); }
};

//! atan2() within 4e-7, without branches so that it vectorizes. Zeros have no sign.
struct angle : takes<complex, float> {
    GPUDSP_SHARED float operator()(complex z) const
    {
        constexpr float pi = 3.14159265F;
        const float x = std::abs(z.re), y = std::abs(z.im);
        const float small = y > x ? x : y, large = y > x ? y : x;
        const float t = small / (large + static_cast<float>(large == 0)), s = t * t;
        // A minimax fit of atan(t) on [0, 1].
        float p = 0.00262223788F * s - 0.0151325101F;
        p = (p * s + 0.0411218181F) * s - 0.0736670261F;
        p = (p * s + 0.105739305F) * s - 0.141859749F;
        p = (p * s + 0.199903966F) * s - 0.333329871F;
        const float in_octant = p * s * t + t;
        const float in_quadrant = std::abs((y > x ? pi / 2 : 0) - in_octant);
        const float in_half = std::abs((z.re < 0 ? pi : 0) - in_quadrant);
        return z.im < 0 ? -in_half : in_half;
    }
};

struct phase_step : takes<complex, float, 2> {
    float gain;
    GPUDSP_SHARED float operator()(complex x, complex previous) const
    {
        return gain * angle{}(conjugate_product{}(x, previous));
    }
};

struct from_real : takes<float, complex> {
    GPUDSP_SHARED complex operator()(float re) const { return { re, 0 }; }
};

struct from_parts : takes<float, complex, 2> {
    GPUDSP_SHARED complex operator()(float re, float im) const { return { re, im }; }
};

struct short_pair {
    std::int16_t first, second;
};

struct widen : takes<short_pair, complex> {
    float gain;
    bool swaps;
    GPUDSP_SHARED complex operator()(short_pair x) const
    {
        const float first = x.first * gain, second = x.second * gain;
        return { swaps ? second : first, swaps ? first : second };
    }
};

struct logarithm : takes<float, float> {
    float per_octave, offset;
    GPUDSP_SHARED float operator()(float x) const
    {
        return per_octave * std::log2(x < FLT_MIN ? FLT_MIN : x) + offset;
    }
};

} // namespace gr::gpudsp::formula

//! Calls X with each formula, for a back end to instantiate its map_job.
#define GPUDSP_EACH_FORMULA(X)            \
    X(formula::product<float>)            \
    X(formula::product<formula::complex>) \
    X(formula::conjugate_product)         \
    X(formula::scale<float>)              \
    X(formula::scale<formula::complex>)   \
    X(formula::real_part)                 \
    X(formula::power)                     \
    X(formula::magnitude)                 \
    X(formula::angle)                     \
    X(formula::phase_step)                \
    X(formula::from_real)                 \
    X(formula::from_parts)                \
    X(formula::widen)                     \
    X(formula::logarithm)
