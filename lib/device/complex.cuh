// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Complex samples in kernels, where a float2 is loaded in one instruction.

#include <cuda_runtime.h>
#include <complex>

namespace gr::gpudsp::dev {

__host__ __device__ inline float2* as_float2(std::complex<float>* samples)
{
    return reinterpret_cast<float2*>(samples);
}

__host__ __device__ inline const float2* as_float2(const std::complex<float>* samples)
{
    return reinterpret_cast<const float2*>(samples);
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
