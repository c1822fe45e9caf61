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

__device__ inline float2 product(float2 a, float2 b)
{
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

} // namespace gr::gpudsp::dev
