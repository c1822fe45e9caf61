// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <array>

namespace gr::gpudsp {

//! Values of neighbouring cells, in registers.
template <int Run>
using run_of = std::array<float, Run>;

//! Returns `value_at(0)` to `value_at(Run - 1)`, which are called in that order.
template <int Run, class Function>
__device__ __forceinline__ run_of<Run> tabulate(Function value_at)
{
    run_of<Run> values;
#pragma unroll
    for (int r = 0; r < Run; ++r)
        values[r] = value_at(r);
    return values;
}

template <std::size_t Run>
__device__ __forceinline__ auto operator+(const std::array<float, Run>& a,
                                          const std::array<float, Run>& b)
{
    return tabulate<Run>([&](int r) { return a[r] + b[r]; });
}

/*!
 * The sums of \p Run neighbouring windows of \p length cells, at least `Run - 1`, from
 * \p first on. `from(position)` makes a function that gives the next cell at each call.
 *
 * It only adds: the cells that all windows share are summed once, and each window adds a
 * suffix of the cells before them and a prefix of those after. \p edge holds the former
 * on entry, and the latter on return, for windows that adjoin these.
 */
template <int Run, class From>
__device__ __forceinline__ run_of<Run>
long_sums(const From& from, int first, int length, run_of<Run - 1>& edge)
{
    // The loop comes first, and is seldom needed, so that other loads overlap.
    auto shared = from(first + Run - 1);
    int left = length - (Run - 1);
    float partial =
        -0.0f; // Only adding minus zero is a no-op that the compiler may drop.
#pragma unroll 1
    for (; left > 2; left -= 2)
        partial += shared() + shared();
    partial += left > 0 ? shared() : 0;
    partial += left > 1 ? shared() : 0;

    const auto before = edge;
    edge = tabulate<Run - 1>(from(first + length));
    run_of<Run> sums;
    sums[Run - 1] = partial;
#pragma unroll
    for (int r = Run - 2; r >= 0; --r)
        sums[r] = sums[r + 1] + before[r];
#pragma unroll
    for (int r = 1; r < Run; ++r) {
        partial = r == 1 ? edge[0] : partial + edge[r - 1];
        sums[r] += partial;
    }
    return sums;
}

//! The same for any length. Windows too short to share a cell use smaller runs.
template <int Run, class From>
__device__ __forceinline__ run_of<Run>
window_sums(const From& from, int first, int length)
{
    if constexpr (Run > 1) {
        if (length < Run - 1) {
            constexpr int fewer = Run % 4 == 0 ? Run / 4 : Run / 3;
            run_of<fewer> part;
            return tabulate<Run>([&](int r) {
                if (r % fewer == 0)
                    part = window_sums<fewer>(from, first + r, length);
                return part[r % fewer];
            });
        }
    }
    auto edge = tabulate<Run - 1>(from(first));
    return long_sums<Run>(from, first, length, edge);
}

} // namespace gr::gpudsp
