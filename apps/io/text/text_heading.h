// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The lines above a table's numbers.

#include <string>
#include <string_view>
#include <vector>

namespace gr::gpudsp::io {

enum class heading_kind {
    words,
    words_and_numbers, //!< Likely a title, but it might be a spoilt row.
    spoilt_row
};

//! What a line is, given that it is no row of numbers.
heading_kind classify_heading(std::string_view line);

//! In lower case, without quotes.
std::vector<std::string> column_names(std::string_view line);

} // namespace gr::gpudsp::io
