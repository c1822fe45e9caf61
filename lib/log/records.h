// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <pmt/pmt.h>
#include <nlohmann/json.hpp>

namespace gr::gpudsp {

using record = nlohmann::ordered_json;

//! As many as its vector `row` or `offset` is long, or else 1. Throws if it is no dict.
std::size_t count_records(const pmt::pmt_t& message);

/*!
 * One element of each vector, with the message's plain values. `rx_time` is the record's
 * own, as whole seconds and a fraction. A frame tag's dicts and vectors are left out.
 */
record record_of(const pmt::pmt_t& message, std::size_t index);

} // namespace gr::gpudsp
