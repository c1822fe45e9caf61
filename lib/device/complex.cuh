// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Complex samples in kernels, where a float2 is loaded in one instruction.

#include "iq.h"
#include <cuda_runtime.h>

namespace gr::gpudsp::dev {

//! From gr_complex or iq.
template <class Complex>
__host__ __device__ auto* as_float2(Complex* samples)
{
    static_assert(sizeof(Complex) == sizeof(float2));
    return reinterpret_cast<
        std::conditional_t<std::is_const_v<Complex>, const float2, float2>*>(samples);
}

__device__ inline float norm(float2 x) { return x.x * x.x + x.y * x.y; }

} // namespace gr::gpudsp::dev

namespace gr::gpudsp {

__device__ __forceinline__ float2 operator+(float2 a, float2 b)
{
    return { a.x + b.x, a.y + b.y };
}

__device__ __forceinline__ float2 operator-(float2 a, float2 b)
{
    return { a.x - b.x, a.y - b.y };
}

__device__ __forceinline__ float2 operator*(float2 a, float2 b)
{
    return { fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x) };
}

//! sum + x * h.
__device__ __forceinline__ float multiply_add(float x, float h, float sum)
{
    return fmaf(x, h, sum);
}

__device__ __forceinline__ float2 multiply_add(float2 x, float h, float2 sum)
{
    return { fmaf(x.x, h, sum.x), fmaf(x.y, h, sum.y) };
}

__device__ __forceinline__ float2 multiply_add(float x, float2 h, float2 sum)
{
    return multiply_add(h, x, sum);
}

__device__ __forceinline__ float2 multiply_add(float2 x, float2 h, float2 sum)
{
    return { fmaf(x.x, h.x, fmaf(-x.y, h.y, sum.x)),
             fmaf(x.x, h.y, fmaf(x.y, h.x, sum.y)) };
}

} // namespace gr::gpudsp
