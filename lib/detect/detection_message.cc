// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/detection_message.h"
#include "arguments.h"
#include <algorithm>
#include <functional>

namespace gr::gpudsp {
namespace {

using runtime::field;
using runtime::set_field;

template <class Element, class Member>
std::vector<Element>
column_of(const detection* hits, std::size_t count, Member detection::*member)
{
    std::vector<Element> values(count);
    std::transform(hits, hits + count, values.begin(), std::mem_fn(member));
    return values;
}

template <class Element, class Member>
void fill(std::vector<detection>& hits,
          Member detection::*member,
          const std::vector<Element>& values)
{
    for (std::size_t i = 0; i < hits.size(); ++i)
        hits[i].*member = values.at(i);
}

} // namespace

void set_floats(pmt::pmt_t& message,
                const char* key,
                const detection* hits,
                std::size_t count,
                float detection::*member)
{
    set_field(
        message, key, pmt::init_f32vector(count, column_of<float>(hits, count, member)));
}

void set_detections(pmt::pmt_t& message, const detection* hits, std::size_t count)
{
    const auto set_cells = [&](const char* key, auto member) {
        set_field(
            message,
            key,
            pmt::init_s32vector(count, column_of<std::int32_t>(hits, count, member)));
    };
    const auto set_bytes = [&](const char* key, auto member) {
        set_field(
            message,
            key,
            pmt::init_u8vector(count, column_of<std::uint8_t>(hits, count, member)));
    };
    set_cells("row", &detection::row);
    set_cells("col", &detection::col);
    set_floats(message, "power", hits, count, &detection::power);
    set_floats(message, "noise", hits, count, &detection::noise);
    set_bytes("peak", &detection::peak);
    set_floats(message, "row_frac", hits, count, &detection::row_frac);
    set_floats(message, "col_frac", hits, count, &detection::col_frac);
    set_floats(message, "floor", hits, count, &detection::floor);
    set_bytes("ridge", &detection::ridge);
}

std::vector<detection> detections_in(const pmt::pmt_t& message)
{
    if (!pmt::is_u8vector(field(message, "peak")))
        throw std::invalid_argument("it is not from cfar_2d's detections port");
    const auto floats = [&](const char* key) {
        return pmt::f32vector_elements(field(message, key));
    };
    std::vector<detection> hits(pmt::length(field(message, "peak")));
    fill(hits, &detection::row, pmt::s32vector_elements(field(message, "row")));
    fill(hits, &detection::col, pmt::s32vector_elements(field(message, "col")));
    fill(hits, &detection::power, floats("power"));
    fill(hits, &detection::noise, floats("noise"));
    fill(hits, &detection::peak, pmt::u8vector_elements(field(message, "peak")));
    fill(hits, &detection::row_frac, floats("row_frac"));
    fill(hits, &detection::col_frac, floats("col_frac"));
    for (const detection& hit : hits) {
        require_range("row", hit.row, 0, max_cells);
        require_range("col", hit.col, 0, max_cells);
    }
    // A user's own detector need not measure a peak's surroundings.
    const bool is_measured = !pmt::is_null(field(message, "ridge"));
    fill(hits, &detection::floor, floats(is_measured ? "floor" : "noise"));
    if (is_measured)
        fill(hits, &detection::ridge, pmt::u8vector_elements(field(message, "ridge")));
    return hits;
}

} // namespace gr::gpudsp
