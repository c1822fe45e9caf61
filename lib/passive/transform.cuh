// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "fft/block_fft.cuh"
#include "passive/correlator.h"

namespace gr::gpudsp::passive {

//! Twice the canceller's most delays, and within 48 KiB of shared memory.
using segment_fft = block_fft<16, 16, 16, 2>;
using thread_points = float2[segment_fft::points];

//! The place in a segment of the thread's point \p i.
__device__ __forceinline__ int place_of(int i)
{
    return i * segment_fft::threads + threadIdx.x;
}

//! As signal_view::load(), for the thread's own points. All the reads begin before any is
//! looked at, so that their latencies overlap.
__device__ __forceinline__ void
load(thread_points& x, const signal_view& view, int begin, int end)
{
    const auto read = [&](auto address) {
#pragma unroll
        for (int i = 0; i < segment_fft::points; ++i) {
            const int n = place_of(i);
            x[i] = n >= begin && n < end
                       ? __ldg(reinterpret_cast<const float2*>(address(n)))
                       : float2{ NAN, 0 };
        }
    };
    if (begin >= view.first_newer)
        read([&](int n) { return view.newer + n; });
    else
        read([&](int n) { return view.address(n); });
    const iq offset = view.offset();
#pragma unroll
    for (float2& point : x) {
        const iq value = signal_view::cleaned({ point.x, point.y }, offset);
        point = { value.re, value.im };
    }
}

} // namespace gr::gpudsp::passive
