// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/operation.h>
#include <numeric>

namespace gr::gpudsp::testing {

/*!
 * An operation made of copies alone, so it runs on any device: output 0 is input 1, and
 * output 1 is input 0 as it was `history` items earlier.
 */
inline void cross_over(const chunk& chunk)
{
    const std::size_t bytes = chunk.items * sizeof(float);
    if (chunk.out[0])
        chunk.stream.copy(chunk.out[0], chunk.in[1], bytes);
    if (chunk.out[1])
        chunk.stream.copy(
            chunk.out[1], static_cast<const float*>(chunk.in[0]) - chunk.history, bytes);
}

inline stream_format crossover_format(std::size_t history)
{
    stream_format format;
    format.inputs = format.outputs = { sizeof(float), sizeof(float) };
    format.history = history;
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
