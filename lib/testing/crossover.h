// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/operation.h"
#include <numeric>

namespace gr::gpudsp::testing {

/*!
 * An operation made of copies alone, so it runs on any device: output 0 is input 1, and
 * output 1 is input 0 as it was `lead` items earlier.
 */
inline void cross_over(const runtime::piece& piece)
{
    const std::size_t bytes = piece.items * sizeof(float);
    if (piece.out[0])
        piece.stream.copy(piece.out[0], piece.in[1], bytes);
    if (piece.out[1])
        piece.stream.copy(
            piece.out[1], static_cast<const float*>(piece.in[0]) - piece.lead, bytes);
}

inline runtime::stream_format crossover_format(std::size_t lead)
{
    runtime::stream_format format;
    format.inputs = format.outputs = { sizeof(float), sizeof(float) };
    format.lead = lead;
    return format;
}

//! first, first + 1, and so on.
inline std::vector<float> ramp(std::size_t count, float first)
{
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

} // namespace gr::gpudsp::testing
