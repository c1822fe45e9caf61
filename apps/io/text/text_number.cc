// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_number.h"
#include <algorithm>
#include <charconv>

namespace gr::gpudsp::io {
namespace {

// Each take function removes what it finds from the start of the text.

bool take(std::string_view& text, std::string_view start)
{
    if (text.substr(0, start.size()) != start)
        return false;
    text.remove_prefix(start.size());
    return true;
}

bool take_any(std::string_view& text, std::string_view characters)
{
    if (text.empty() || characters.find(text[0]) == std::string_view::npos)
        return false;
    text.remove_prefix(1);
    return true;
}

bool take_spaces(std::string_view& text)
{
    const std::size_t count = std::min(text.find_first_not_of(' '), text.size());
    text.remove_prefix(count);
    return count > 0;
}

//! 1, -1, or 0 for none. Typeset pages have a minus sign of their own.
int take_sign(std::string_view& text)
{
    return take(text, "-") || take(text, "\xe2\x88\x92") ? -1 : take(text, "+");
}

std::optional<double> take_real(std::string_view& text)
{
    const int sign = take_sign(text);
    double value = 0;
    const auto [rest, problem] =
        std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc() || text[0] == '-')
        return {};
    text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
    return sign < 0 ? -value : value;
}

std::optional<text_number> take_number(std::string_view& text)
{
    const std::string_view start = text;
    const auto real = take_real(text);
    if (!real)
        return {};
    if (take_any(text, "ijIJ"))
        return text_number{ { 0, *real }, 0, true };
    if (take_any(text, "fF"))
        return text_number{ *real };

    std::string_view rest = text;
    const bool has_space_before = take_spaces(rest);
    const int sign = take_sign(rest);
    const bool has_space_after = take_spaces(rest);
    const auto imaginary = sign == 0 ? std::nullopt : take_real(rest);
    const bool has_j = rest.substr(0, 1) == "j";
    if (!imaginary || !take_any(rest, "ijIJ"))
        return text_number{ *real };

    // NumPy pads the real part, as in "1. +2.j", and always gives it a point.
    const bool is_numpy =
        has_j &&
        start.substr(0, start.size() - text.size()).find('.') != std::string_view::npos;
    text = rest;
    text_number number{ { *real, sign * *imaginary }, 0, true };
    if (has_space_before && !has_space_after && !is_numpy) // MATLAB reads "1 -2i" as two.
        number.doubt = "may be one number or two; leave out the space, or write a comma";
    return number;
}

//! The start of "(1+2j)" or "np.float32(0.5)".
bool take_wrapper(std::string_view& text)
{
    return take(text, "(") ||
           (take(text, "np.") && (take(text, "float32(") || take(text, "float64(") ||
                                  take(text, "complex64(") || take(text, "complex128(")));
}

} // namespace

std::optional<text_number> leading_number(std::string_view text)
{
    std::string_view rest = text;
    const bool is_wrapped = take_wrapper(rest);
    if (!is_wrapped)
        rest = text;
    auto number = take_number(rest);
    if (!number || (is_wrapped && !take(rest, ")")))
        return {};
    number->length = text.size() - rest.size();
    if (text[0] == '(')
        number->doubt =
            number->is_complex
                ? nullptr
                : "may be a spreadsheet's negative number; write it without parentheses";
    return rest.empty() || take_any(rest, number_ends) ? number : std::nullopt;
}

} // namespace gr::gpudsp::io
