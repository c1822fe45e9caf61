// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_commas.h"
#include "io/text/text_number.h"
#include <algorithm>

namespace gr::gpudsp::io {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_between_digits(std::string_view line, std::size_t at)
{
    return at > 0 && at + 1 < line.size() && is_digit(line[at - 1]) &&
           is_digit(line[at + 1]);
}

std::string_view cell_around(std::string_view line, std::size_t at)
{
    constexpr std::string_view ends = " \t;\"";
    const std::size_t begin = line.find_last_of(ends, at) + 1;
    return line.substr(begin, line.find_first_of(ends, at) - begin);
}

bool is_like_thousands(std::string_view cell)
{
    cell = trimmed(cell, "+-");
    const std::size_t comma = cell.find(',');
    return comma <= 3 && cell.size() == comma + 4 && cell[0] != '0';
}

} // namespace

std::string_view text_commas::with_points(std::string_view line)
{
    d_line = line;
    d_changed = line;
    const bool has_other_separator = line.find(';') != npos || line.find('\t') != npos;
    bool is_quoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        is_quoted = is_quoted != (line[at] == '"');
        if (line[at] == ',' && (is_quoted || has_other_separator) &&
            is_between_digits(line, at))
            d_changed[at] = '.';
    }
    return d_changed;
}

void text_commas::accept(std::size_t number)
{
    const auto note = [&](sighting& first, std::size_t at) {
        if (first.line == 0)
            first = { number, excerpt(cell_around(d_line, at)) };
    };
    if (d_line.find('.') != npos)
        note(d_point, d_line.find('.'));
    d_may_group = d_may_group && d_line.find(';') == npos;

    for (std::size_t at = 0; (at = d_line.find(',', at)) != npos; ++at) {
        if (d_changed[at] == '.') {
            note(d_decimal, at);
            d_may_group = d_may_group && is_like_thousands(cell_around(d_line, at));
        } else if (d_may_be_decimal && at + 1 < d_line.size() && d_line[at + 1] != ' ') {
            note(d_separator, at);
            const std::string_view cell = trimmed(cell_around(d_line, at), ",");
            d_may_be_decimal = is_between_digits(d_line, at) &&
                               std::count(cell.begin(), cell.end(), ',') == 1;
        }
    }
}

void text_commas::check(const text_lines& lines, bool has_column_names) const
{
    if (d_decimal.line != 0 && d_point.line != 0)
        lines.fail(d_decimal.line,
                   d_decimal.cell + " has a comma, but line " +
                       std::to_string(d_point.line) + " has the point of " +
                       d_point.cell + "; use one decimal mark, and none for thousands");
    if (d_decimal.line != 0 && d_may_group)
        lines.fail(d_decimal.line,
                   "the comma in " + d_decimal.cell +
                       " may mark decimals or thousands; write a point or leave it out");
    if (d_separator.line != 0 && d_may_be_decimal && d_point.line == 0 &&
        !has_column_names)
        lines.fail(d_separator.line,
                   d_separator.cell + " may be one number with a decimal comma, or two; "
                                      "write a point for one, or a space for two");
}

} // namespace gr::gpudsp::io
