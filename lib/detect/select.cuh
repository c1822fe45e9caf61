// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <math_constants.h>

namespace gr::gpudsp {

//! Combines a value over \p Threads neighbouring threads of a warp. All get the result.
template <int Threads, class T, class Combine>
__device__ __forceinline__ T reduce(T value, Combine combine)
{
#pragma unroll
    for (int distance = Threads / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(~0U, value, distance));
    return value;
}

template <int Threads, class T>
__device__ __forceinline__ T sum_over(T value)
{
    return reduce<Threads>(value, [](T a, T b) { return a + b; });
}

//! Maps floats' bits to integers of the same order, and back.
__device__ __forceinline__ int flip(int bits)
{
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

/*!
 * The \p rank-th smallest of the values that `visit(action)` gives in \p Threads threads.
 * A NaN counts as infinity. Bisection needs no memory. Each bound snaps to a value, so
 * the pass count depends on the number of values, not on the 32 bits.
 */
template <int Threads, class Visit>
__device__ float select_rank(Visit visit, int rank)
{
    const auto key_of = [](float x) {
        return flip(__float_as_int(fminf(x, CUDART_INF_F)));
    };
    int low = key_of(-CUDART_INF_F), high = key_of(CUDART_INF_F);
    while (low < high) {
        const int middle =
            low + static_cast<int>((static_cast<unsigned>(high) - low) / 2);
        int at_most = 0, next_below = low, next_above = high;
        visit([&](float value) {
            const int key = key_of(value);
            if (key <= middle) {
                ++at_most;
                next_below = max(next_below, key);
            } else {
                next_above = min(next_above, key);
            }
        });
        if (sum_over<Threads>(at_most) >= rank)
            high = reduce<Threads>(next_below, [](int a, int b) { return max(a, b); });
        else
            low = reduce<Threads>(next_above, [](int a, int b) { return min(a, b); });
    }
    return __int_as_float(flip(low));
}

} // namespace gr::gpudsp
