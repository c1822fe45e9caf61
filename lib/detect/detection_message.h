// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/dicts.h"
#include <gnuradio/gpudsp/detection.h>
#include <algorithm>
#include <vector>

namespace gr::gpudsp {

//! One member of each of \p count detections.
template <class Element, class Member>
std::vector<Element>
column_of(const detection* hits, std::size_t count, Member detection::*member)
{
    std::vector<Element> values(count);
    std::transform(hits, hits + count, values.begin(), [member](const detection& hit) {
        return hit.*member;
    });
    return values;
}

inline void set_floats(pmt::pmt_t& message,
                       const char* key,
                       const detection* hits,
                       std::size_t count,
                       float detection::*member)
{
    runtime::set_field(
        message, key, pmt::init_f32vector(count, column_of<float>(hits, count, member)));
}

} // namespace gr::gpudsp
