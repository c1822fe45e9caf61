// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// How the filter kernels read, multiply and write samples of each type.

#include "device/complex.cuh"
#include "filter/fir_engine.h"
#include <type_traits>

namespace gr::gpudsp {

//! What a sample of type T is computed as.
template <class T>
using value_of = std::conditional_t<std::is_same_v<T, float2>, float2, float>;

//! Whether two segments share one complex transform, as real ones do.
template <class Out>
constexpr bool is_paired = !std::is_same_v<Out, float2>;

template <class T>
__device__ __forceinline__ value_of<T> load_value(const T* sample)
{
    return static_cast<value_of<T>>(__ldg(sample));
}

//! The input at any position, before or after the job's own samples too.
template <class In>
__device__ __forceinline__ value_of<In> load_checked(const fir_job& job, std::int64_t at)
{
    if (at >= job.in_size || at < -job.past_size)
        return {};
    const In* origin = at < 0 ? static_cast<const In*>(job.past) + job.past_size
                              : static_cast<const In*>(job.in);
    return load_value(origin + at);
}

__device__ __forceinline__ float2 as_complex(float x) { return { x, 0 }; }
__device__ __forceinline__ float2 as_complex(float2 x) { return x; }

//! The unit phasor of a rotation's phase.
__device__ __forceinline__ float2 phasor(std::uint64_t phase)
{
    const float half_turns = static_cast<float>(static_cast<int>(phase >> 32)) * 0x1p-31f;
    float2 result;
    sincospif(half_turns, &result.y, &result.x);
    return result;
}

__device__ __forceinline__ void store_value(float2* to, float2 y) { *to = y; }
__device__ __forceinline__ void store_value(float* to, float y) { *to = y; }

//! Toward zero, saturating; a NaN gives 0.
__device__ __forceinline__ void store_value(short* to, float y)
{
    *to = static_cast<short>(max(-32768, min(32767, __float2int_rz(y))));
}

//! Writes one output of a job, rotated, unless it falls outside the job.
template <class Out>
__device__ __forceinline__ void
store_checked(const fir_job& job, std::int64_t cycle, int branch, value_of<Out> y)
{
    const std::int64_t place = job.place(cycle, branch);
    if (place < 0)
        return;
    if constexpr (std::is_same_v<Out, float2>)
        if (job.turn.is_active())
            y = y * phasor(job.turn.at(cycle));
    store_value(static_cast<Out*>(job.out) + place, y);
}

//! Calls `action(In{}, Out{})` with the sample types of \p shape.
template <class Action>
auto with_sample_types(const fir_shape& shape, Action action)
{
    if (shape.output == sample_type::int16)
        return action(float{}, short{});
    if (shape.output == sample_type::float32)
        return action(float{}, float{});
    if (shape.input == sample_type::int16)
        return action(short{}, float2{});
    if (shape.input == sample_type::float32)
        return action(float{}, float2{});
    return action(float2{}, float2{});
}

//! Calls `action(In{}, Out{}, Tap{})`. Real input with complex output has complex taps.
template <class Action>
auto with_filter_types(const fir_shape& shape, Action action)
{
    return with_sample_types(shape, [&](auto in, auto out) {
        if constexpr (std::is_same_v<decltype(in), float2>)
            if (!shape.complex_taps)
                return action(in, out, float{});
        return action(in, out, value_of<decltype(out)>{});
    });
}

template <class Tap>
Tap tap_as(std::complex<float> tap)
{
    if constexpr (std::is_same_v<Tap, float2>)
        return { tap.real(), tap.imag() };
    else
        return tap.real();
}

} // namespace gr::gpudsp
