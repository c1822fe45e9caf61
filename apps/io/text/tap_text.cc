// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/tap_text.h"
#include "arguments.h"
#include "io/text/text_heading.h"
#include "io/text/text_number.h"
#include "io/text/text_table.h"
#include <algorithm>

namespace gr::gpudsp::io {
namespace {

constexpr std::size_t max_bytes = std::size_t{ 96 } * max_taps;
constexpr std::size_t max_columns = 3; // An index, a real and an imaginary part.

text_table read_numbers(text_lines& lines, const warning_sink& warn)
{
    return read_table(
        lines, { max_taps, max_columns * max_taps, "2^22 taps", true }, warn);
}

tap_list all_values(const text_table& table, double rate = 0)
{
    return { std::vector<std::complex<float>>(table.values.begin(), table.values.end()),
             table.is_complex,
             rate };
}

//! Whether the rows are one list, broken to fit a page.
bool is_wrapped_list(const text_table& table)
{
    const auto last = table.rows.end() - 1;
    const bool is_short = last->size < table.columns();
    const auto has_comma = [](const auto& row) { return row.ends_with_comma; };
    const auto is_full = [&](const auto& row) { return row.size == table.columns(); };
    const bool is_wide = table.columns() > max_columns;
    if (std::all_of(table.rows.begin(), last, has_comma))
        return is_wide || !last->ends_with_comma;
    return is_wide && is_short && std::all_of(table.rows.begin(), last, is_full);
}

void keep_named_taps(text_table& table, const text_lines& lines, const warning_sink& warn)
{
    const std::size_t first_line = table.rows.front().line;
    const auto column = table.column_named(
        { "h", "tap", "taps", "coef", "coeff", "coeffs", "coefficient", "coefficients" });
    if (!column)
        lines.fail(first_line,
                   fmt::format("{} columns may each be the taps; keep one, or name one "
                               "\"taps\" or two \"re\" and \"im\" in a line above them",
                               table.columns()));

    const std::string which = "the column " + excerpt(table.names[*column]);
    const cell_line first = table.column(0);
    if (column == 0u && first.size >= shortest_count && first.is_ordered() &&
        first[1] > first[0])
        lines.fail(first_line,
                   which + " always rises, so it may hold the taps' positions; keep one "
                           "column, with a row for every sample");
    warn(lines.remark(first_line, which + " is read as the taps, and no other"));
    table.keep_column(*column);
}

tap_list taps_of(text_table table, const text_lines& lines, const warning_sink& warn)
{
    const std::size_t first_line = table.rows.front().line;
    if (table.rows.size() > 1 && table.columns() > 1 && table.names.empty() &&
        is_wrapped_list(table)) {
        warn(lines.remark(first_line, "the rows are read as one list of taps"));
        return all_values(table);
    }

    table.require_rectangle(lines);
    table.join_complex_parts();
    const bool is_labelled =
        table.has_unnamed_index() || table.column_named({ "t", "time" }) == 0u;
    if (table.columns() > 1 && (is_labelled || table.first_column_counts())) {
        if (table.names.empty() && table.columns() == 2)
            warn(lines.remark(first_line,
                              "the first column counts the rows, so it is skipped"));
        table.drop_first_column();
    }
    if (table.rows.size() > 1 && table.columns() > 1)
        keep_named_taps(table, lines, warn);
    return all_values(table);
}

bool has_key(const text_lines& lines, std::string_view key)
{
    const std::string_view line = trimmed(lines.line(), "\"");
    return line.substr(0, line.find_first_of(",;\t\"")) == key;
}

std::string last_cell(const text_lines& lines)
{
    const std::vector<std::string> cells = column_names(lines.line());
    return cells.empty() ? "" : cells.back();
}

//! Rows of a name and a value, and last a row of "taps" and their values.
tap_list read_design(text_lines& lines, const warning_sink& warn)
{
    const std::string kind = last_cell(lines);
    if (kind != "fir")
        lines.fail(lines.number(),
                   "the design is " + excerpt(kind) +
                       ", and only an FIR filter has taps");

    double rate = 0, count = 0;
    for (; !has_key(lines, "taps"); lines.advance()) {
        if (lines.is_at_end())
            lines.fail(0, "the design has no row of \"taps\"");
        const auto value = leading_number(last_cell(lines));
        if (value && has_key(lines, "fs"))
            rate = value->value.real();
        if (value && has_key(lines, "ntaps"))
            count = value->value.real();
    }

    const std::size_t line = lines.number();
    lines.skip(lines.line().find_first_of(",;\t"));
    text_table table = read_numbers(lines, warn);
    if (table.rows.size() > 1)
        lines.fail(table.rows[1].line, "numbers follow the design's row of taps");

    // A root raised cosine gets an odd length, whatever was asked for.
    const auto found = static_cast<double>(table.values.size());
    if (count > 0 && found != count && found != 2 * std::floor(count / 2) + 1)
        warn(lines.remark(line, fmt::format("ntaps is {}, but {} follow", count, found)));
    return all_values(table, std::isfinite(rate) && rate > 0 ? rate : 0);
}

} // namespace

tap_list read_text_taps(const std::string& path, const warning_sink& warn)
{
    text_lines lines(path, max_bytes);
    if (has_key(lines, "restype"))
        return read_design(lines, warn);
    return taps_of(read_numbers(lines, warn), lines, warn);
}

} // namespace gr::gpudsp::io
