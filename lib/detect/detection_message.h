// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Detections as the vectors of a message.

#include "arguments.h"
#include "runtime/dicts.h"
#include <gnuradio/gpudsp/detection.h>
#include <algorithm>
#include <functional>

namespace gr::gpudsp {

//! Calls `action(key, member, make_vector, elements)` for each vector of a message.
template <class Action>
void for_each_vector(Action action)
{
    action("row", &detection::row, pmt::make_s32vector, pmt::s32vector_writable_elements);
    action("col", &detection::col, pmt::make_s32vector, pmt::s32vector_writable_elements);
    const auto floats = [&](const char* key, float detection::*member) {
        action(key, member, pmt::make_f32vector, pmt::f32vector_writable_elements);
    };
    const auto bytes = [&](const char* key, auto member) {
        action(key, member, pmt::make_u8vector, pmt::u8vector_writable_elements);
    };
    floats("power", &detection::power);
    floats("noise", &detection::noise);
    bytes("peak", &detection::peak);
    floats("row_frac", &detection::row_frac);
    floats("col_frac", &detection::col_frac);
    floats("floor", &detection::floor);
    bytes("ridge", &detection::ridge);
}

//! Adds all that cfar_2d's message holds about each of \p count detections.
inline void set_detections(pmt::pmt_t& message, const detection* hits, std::size_t count)
{
    for_each_vector([&](const char* key, auto member, auto make, auto elements) {
        const pmt::pmt_t vector = make(count, 0);
        std::transform(hits, hits + count, elements(vector, count), std::mem_fn(member));
        runtime::set_field(message, key, vector);
    });
}

//! The reverse. Throws if \p message is not such a one.
inline std::vector<detection> detections_in(const pmt::pmt_t& message)
{
    using runtime::field;
    if (!pmt::is_u8vector(field(message, "peak")))
        throw std::invalid_argument("it is not from cfar_2d's detections port");
    std::vector<detection> hits(pmt::length(field(message, "peak")));
    // A user's own detector need not measure a peak's surroundings.
    const bool is_measured = !pmt::is_null(field(message, "ridge"));
    for_each_vector([&](const std::string& key, auto member, auto, auto elements) {
        if (!is_measured && key == "ridge")
            return;
        std::size_t count = 0;
        const auto* values = elements(
            field(message, !is_measured && key == "floor" ? "noise" : key), count);
        require(count >= hits.size(), "the length of " + key, count, "be that of peak");
        for (detection& hit : hits)
            hit.*member = *values++;
    });
    for (const detection& hit : hits) {
        require_range("row", hit.row, 0, max_cells);
        require_range("col", hit.col, 0, max_cells);
    }
    return hits;
}

} // namespace gr::gpudsp
