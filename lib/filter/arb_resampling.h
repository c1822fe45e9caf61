// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A polyphase filter that is read at any position, between its arms too.

#include "device/backend.h"
#include "integers.h"
#include <complex>

namespace gr::gpudsp {

//! Positions are counted in ticks from `in`. Samples lie `arms` arms apart.
constexpr std::int64_t ticks_per_arm = std::int64_t{ 1 } << 32;

template <class T>
struct arb_resampling_job {
    //! For each arm, `length` taps, the oldest sample's first, and then as many slopes,
    //! which are the differences to the next arm's taps.
    const float* table;
    int arms, length;

    const T* past; //!< The `length - 1` samples before `in`.
    const T* in;
    T* out;
    std::int64_t count;       //!< Of outputs.
    std::int64_t start, step; //!< Output m lies at `start + m step`, under 2^31 arms.

    struct place {
        int newest; //!< The last sample under the taps.
        const float* taps;
        float fraction; //!< Of the way to the next arm.
    };

    GPUDSP_SHARED place place_of(std::int64_t output) const
    {
        const auto ticks = static_cast<std::uint64_t>(start + output * step);
        const auto arm = static_cast<int>(ticks / ticks_per_arm);
        return { arm / arms,
                 table + std::ptrdiff_t{ 2 } * length * (arm % arms),
                 static_cast<float>(static_cast<std::uint32_t>(ticks)) / ticks_per_arm };
    }
};

template <class T>
void run_on_cpu(const arb_resampling_job<T>& job);
template <class T>
void run_on_cuda(const arb_resampling_job<T>& job, dev::stream& stream);

} // namespace gr::gpudsp
