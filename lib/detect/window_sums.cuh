// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

namespace gr::gpudsp {

//! Minus zero, since only adding that is a no-op that the compiler may drop.
template <int Run>
__device__ __forceinline__ void clear(float (&sums)[Run])
{
#pragma unroll
    for (int r = 0; r < Run; ++r)
        sums[r] = -0.0f;
}

/*
 * sums[r] += cell(r) + ... + cell(r + length - 1), by adding only: the cells that all Run
 * windows share are summed once, and each window adds a suffix of the cells before them
 * and a prefix of those after. Windows too short to share a cell use smaller runs.
 */
template <int Run, class Cell>
__device__ __forceinline__ void
add_windows(float* sums, int first, int length, const Cell& cell)
{
    if (Run == 1 || length >= Run - 1) {
        float edges[2 * Run];
#pragma unroll
        for (int r = 0; r < Run - 1; ++r) {
            edges[r] = cell(first + r);
            edges[Run + r] = cell(first + length + r);
        }
        float partial = 0;
#pragma unroll 2
        for (int i = Run - 1; i < length; ++i)
            partial += cell(first + i);
#pragma unroll
        for (int r = Run - 1; r >= 0; --r) {
            sums[r] += partial;
            if (r > 0)
                partial += edges[r - 1];
        }
#pragma unroll
        for (int r = 1; r < Run; ++r) {
            partial = r == 1 ? edges[Run] : partial + edges[Run + r - 1];
            sums[r] += partial;
        }
    } else if constexpr (Run > 1) {
        constexpr int smaller = Run % 4 == 0 ? Run / 4 : Run / 3;
        if (length > 0) {
#pragma unroll
            for (int r = 0; r < Run; r += smaller)
                add_windows<smaller>(sums + r, first + r, length, cell);
        }
    }
}

} // namespace gr::gpudsp
