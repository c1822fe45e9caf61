// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// One number, as Python, MATLAB, C or a spreadsheet writes it, whatever the locale.

#include <complex>
#include <optional>
#include <string_view>

namespace gr::gpudsp::io {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

//! What may follow a number.
constexpr std::string_view number_ends = " \t,;\")]}";

struct text_number {
    std::complex<double> value;
    std::size_t length = 0; //!< In characters.
    bool is_complex = false;
    const char* doubt = nullptr; //!< How else it may be meant, and what to write.
};

//! The number that \p text begins with, if one of `number_ends` or nothing follows it.
std::optional<text_number> leading_number(std::string_view text);

} // namespace gr::gpudsp::io
