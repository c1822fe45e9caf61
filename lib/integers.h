// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Marks a function that kernels call too.
#ifdef __CUDACC__
#define GPUDSP_SHARED __host__ __device__
#else
#define GPUDSP_SHARED
#endif

namespace gr::gpudsp {

// For counts: the value is not negative, and the divisor or multiple is positive.

template <class T, class U>
GPUDSP_SHARED constexpr T divide_up(T value, U divisor)
{
    return (value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor);
}

template <class T, class U>
GPUDSP_SHARED constexpr T round_up(T value, U multiple)
{
    return divide_up(value, multiple) * static_cast<T>(multiple);
}

template <class T, class U>
GPUDSP_SHARED constexpr T round_down(T value, U multiple)
{
    return value - value % static_cast<T>(multiple);
}

template <class T>
GPUDSP_SHARED constexpr T next_power_of_two(T value)
{
    T power = 1;
    while (power < value)
        power *= 2;
    return power;
}

} // namespace gr::gpudsp
