// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Random numbers that are a function of their position, so that a stream of them is the
// same however it is cut. The generator is Philox4x32-10 (Salmon and others, 2011), which
// cuRAND has too, but only for a GPU.

#include "iq.h"
#include <array>
#include <cmath>
#include <cstdint>

namespace gr::gpudsp {

using random_words = std::array<std::uint32_t, 4>;

GPUDSP_SHARED inline random_words philox(std::uint64_t position, std::uint64_t seed)
{
    const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
    const auto high = [](std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32); };
    std::uint32_t a = low(position), b = high(position), c = 0, d = 0;
    std::uint32_t key_low = low(seed), key_high = high(seed);
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{ 0xD2511F53 } * a;
        const std::uint64_t second = std::uint64_t{ 0xCD9E8D57 } * c;
        a = high(second) ^ b ^ key_low;
        b = low(second);
        c = high(first) ^ d ^ key_high;
        d = low(first);
        key_low += 0x9E3779B9;
        key_high += 0xBB67AE85;
    }
    return { a, b, c, d };
}

//! From -1 to 1.
GPUDSP_SHARED inline float to_uniform(std::uint32_t word)
{
    return (static_cast<float>(static_cast<std::int32_t>(word)) + 0.5F) * 0x1p-31F;
}

//! Two independent values of unit variance, by Box-Muller. The tails reach 6.7.
GPUDSP_SHARED inline iq to_normals(std::uint32_t first, std::uint32_t second)
{
    const float radius = sqrtf(-2 * logf((static_cast<float>(first) + 0.5F) * 0x1p-32F));
    const float angle = 3.14159265F * to_uniform(second);
#ifdef __CUDA_ARCH__
    return { radius * __cosf(angle), radius * __sinf(angle) };
#else
    return { radius * cosf(angle), radius * sinf(angle) };
#endif
}

//! For for_each(): \p count floats of a seed's stream from position `first`, in fours.
struct noise_draw {
    float* out;
    std::uint64_t first, count, seed;
    float gain;
    bool is_gaussian;

    GPUDSP_SHARED void operator()(int /*row*/, std::uint64_t four) const
    {
        const random_words words = philox(first / 4 + four, seed);
        const auto put = [&](int k, float value) {
            // The index wraps around before the first.
            if (const std::uint64_t index = 4 * four + k - first % 4; index < count)
                out[index] = gain * value;
        };
        for (int k = 0; k < 4; k += 2) {
            const iq pair = is_gaussian
                                ? to_normals(words[k], words[k + 1])
                                : iq{ to_uniform(words[k]), to_uniform(words[k + 1]) };
            put(k, pair.re);
            put(k + 1, pair.im);
        }
    }
};

} // namespace gr::gpudsp
