// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Operations in which an output depends on the same element of each input alone.

#include "device/backend.h"
#include "iq.h"
#include <cfloat>
#include <cmath>
#include <cstdint>

namespace gr::gpudsp {
namespace formula {

//! The types of a formula, which takes \p Inputs elements and returns one.
template <class In, class Out, int Inputs = 1>
struct takes {
    using input = In;
    using output = Out;
    static constexpr int inputs = Inputs;
};

template <class T>
struct sum : takes<T, T, 2> {
    GPUDSP_SHARED T operator()(T a, T b) const { return a + b; }
};

template <class T>
struct product : takes<T, T, 2> {
    GPUDSP_SHARED T operator()(T a, T b) const { return a * b; }
};

struct conjugate_product : takes<iq, iq, 2> {
    GPUDSP_SHARED iq operator()(iq a, iq b) const { return a * conj(b); }
};

template <class T>
struct scale : takes<T, T> {
    T factor;
    GPUDSP_SHARED T operator()(T x) const { return x * factor; }
};

struct real_part : takes<iq, float> {
    GPUDSP_SHARED float operator()(iq x) const { return x.re; }
};

struct power : takes<iq, float> {
    GPUDSP_SHARED float operator()(iq x) const { return norm(x); }
};

struct magnitude : takes<iq, float> {
    GPUDSP_SHARED float operator()(iq x) const { return std::sqrt(norm(x)); }
};

//! atan2() within 4e-7, without branches so that it vectorizes. Zeros have no sign.
struct angle : takes<iq, float> {
    GPUDSP_SHARED float operator()(iq z) const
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

struct phase_step : takes<iq, float, 2> {
    float gain;
    GPUDSP_SHARED float operator()(iq x, iq previous) const
    {
        return gain * angle{}(x * conj(previous));
    }
};

struct from_real : takes<float, iq> {
    GPUDSP_SHARED iq operator()(float re) const { return { re, 0 }; }
};

struct from_parts : takes<float, iq, 2> {
    GPUDSP_SHARED iq operator()(float re, float im) const { return { re, im }; }
};

struct short_pair {
    std::int16_t first, second;
};

struct widen : takes<short_pair, iq> {
    float gain;
    bool swaps;
    GPUDSP_SHARED iq operator()(short_pair x) const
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

} // namespace formula

template <class Formula>
struct map_job {
    Formula formula;
    const typename Formula::input* a; //!< May be `out`.
    const typename Formula::input* b; //!< Only for a formula with two inputs.
    typename Formula::output* out;
    std::size_t count;

    GPUDSP_SHARED auto operator()(std::size_t i) const
    {
        if constexpr (Formula::inputs == 1)
            return formula(a[i]);
        else
            return formula(a[i], b[i]);
    }
};

template <class Formula>
void run_on_cpu(const map_job<Formula>& job);
template <class Formula>
void run_on_cuda(const map_job<Formula>& job, dev::stream& stream);

} // namespace gr::gpudsp
