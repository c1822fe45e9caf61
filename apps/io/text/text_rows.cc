// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_rows.h"
#include "arguments.h"
#include <algorithm>
#include <limits>

namespace gr::gpudsp::io {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr const char* elided =
    R"("..." stands for values that NumPy did not print; save them with numpy.savetxt)";

bool is_opening(char c) { return c == '[' || c == '(' || c == '{'; }
bool is_closing(char c) { return c == ']' || c == ')' || c == '}'; }

std::string why_no_number(std::string_view line, std::size_t at)
{
    const char* ends = at > 0 && line[at - 1] == '"' ? "\""
                       : line.find(';') != npos      ? ";"
                                                     : ",\t";
    const std::string_view cell = line.substr(at, line.find_first_of(ends, at) - at);
    const bool is_grouped = is_digit(line[at]) && cell.find(',') != npos;
    return excerpt(cell) + " is not a number" +
           (is_grouped ? " (write one in a cell, with no thousands marks)" : "");
}

} // namespace

std::size_t start_of_list(std::string_view line)
{
    const std::size_t equals = is_letter(line[0]) ? line.find('=') : npos;
    for (std::string_view rest :
         { line, trimmed(line.substr(equals == npos ? 0 : equals + 1)) }) {
        for (const std::string_view call : { "array(", "np.array(", "numpy.array(" })
            if (rest.substr(0, call.size()) == call)
                rest.remove_prefix(call.size() - 1);
        if (!rest.empty() && is_opening(rest[0]))
            return line.size() - rest.size();
    }
    return 0;
}

void row_reader::read_line(std::size_t start)
{
    const std::string_view original = d_lines.line().substr(start);
    if (original == R"("")")
        d_lines.fail(d_lines.number(), "the cell is empty");
    const bool is_code =
        d_depth > 0 || (is_opening(original[0]) && !leading_number(original));
    const std::string_view line = is_code ? original : d_commas.with_points(original);
    if (d_lines.follows_blank() && !d_table.rows.empty() && d_after_blank == 0)
        d_after_blank = d_lines.number();
    if (d_lines.follows_comment() && !is_code && !d_table.rows.empty() &&
        d_after_comment == 0)
        d_after_comment = d_lines.number();

    d_gaps = {};
    for (std::size_t at = 0; at < line.size();) {
        if (line[at] == ' ' || line[at] == '"') {
            ++at;
        } else if (const auto number = leading_number(line.substr(at))) {
            add(*number, original, at);
            at += number->length;
        } else {
            at += read_punctuation(original, at);
        }
    }

    if (d_gaps.values > 0)
        d_table.rows.back().ends_with_comma = line.back() == ',';
    if (d_depth == 0)
        d_is_row_open = false;
    if (!is_code)
        d_commas.accept(d_lines.number());
    note_wrapping();
}

//! Returns its length.
std::size_t row_reader::read_punctuation(std::string_view line, std::size_t at)
{
    const std::string_view rest = line.substr(at);
    if (rest[0] == '\t') {
        ++d_gaps.tabs;
    } else if (rest[0] == ',' || (rest[0] == ';' && d_depth == 0)) {
        ++d_gaps.separators;
    } else if (rest[0] == ';' || is_opening(rest[0])) {
        d_depth += rest[0] != ';';
        d_is_row_open = false;
    } else if (is_closing(rest[0])) {
        if (d_depth == 0)
            throw not_a_row(fmt::format("\"{}\" closes no bracket", rest[0]));
        --d_depth;
        d_is_row_open = false;
    } else if (d_depth > 0 && rest.substr(0, 6) == "dtype=") {
        return std::min(rest.find(')'), rest.size());
    } else if (rest.substr(0, 3) == "...") {
        if (rest.size() > 3 || d_depth == 0 || !d_is_row_open) // Else MATLAB's.
            throw not_a_row(elided);
        d_dots = d_table.values.size() == 3 ? d_lines.number() : d_dots;
        return 3;
    } else if (start_of_list(rest) > 0 && !d_table.values.empty()) {
        throw not_a_row("a second array begins, and a file may hold only one");
    } else {
        throw not_a_row(why_no_number(line, at));
    }
    return 1;
}

void row_reader::add(const text_number& number, std::string_view line, std::size_t at)
{
    const std::string_view text = line.substr(at, number.length);
    check_gap(text);
    if (at > 1 && is_digit(line[at - 2]) && line[at - 1] == ',' && text.size() > 1 &&
        text[0] == '0' && is_digit(text[1]))
        throw not_a_row("the comma before " + excerpt(text) +
                        " seems to mark decimals or thousands; write a point or "
                        "leave it out");
    check_value(number, text);

    if (!d_is_row_open)
        d_table.rows.push_back({ d_lines.number(), 0 });
    d_is_row_open = true;
    ++d_table.rows.back().size;
    d_table.values.emplace_back(number.value);
    d_table.is_complex = d_table.is_complex || number.is_complex;
    ++d_gaps.values;
    d_gaps.separators = d_gaps.tabs = 0;
}

void row_reader::check_gap(std::string_view next)
{
    bool is_cell_missing = false;
    if (d_gaps.values == 0 && d_depth == 0) { // A sheet's table may be indented.
        if (d_table.values.empty())
            d_indent = d_gaps.separators;
        is_cell_missing = d_gaps.separators != d_indent;
    } else if (d_gaps.values > 0 && d_is_row_open) {
        const bool has_separator = d_gaps.separators > 0;
        is_cell_missing = has_separator ? d_gaps.separators > 1 : d_gaps.tabs > 1;
        d_gaps.has_separator = d_gaps.has_separator || has_separator;
        d_gaps.has_space = d_gaps.has_space || !has_separator;
    }
    if (is_cell_missing)
        throw not_a_row(d_gaps.values == 0 && d_gaps.separators < d_indent
                            ? "the first row has an empty cell above " + excerpt(next)
                            : "the cell before " + excerpt(next) + " is empty");
    if (d_gaps.has_space && d_gaps.has_separator)
        throw not_a_row("both spaces and commas or semicolons part the numbers up to " +
                        excerpt(next) +
                        "; use one separator, decimal points and no thousands marks");
}

void row_reader::check_value(const text_number& number, std::string_view text) const
{
    const auto fail = [&](const std::string& cause) {
        d_lines.fail(d_lines.number(), cause);
    };
    if (number.doubt)
        fail(excerpt(text) + ' ' + number.doubt);
    for (const double part : { number.value.real(), number.value.imag() }) {
        if (!std::isfinite(part) && d_limits.needs_finite)
            fail(excerpt(text) + " is not finite");
        if (std::isfinite(part) && std::abs(part) > std::numeric_limits<float>::max())
            fail(excerpt(text) + " is too large for a 32-bit float");
    }
    if (d_table.values.size() == d_limits.max_values ||
        (!d_is_row_open && d_table.rows.size() == d_limits.max_rows))
        fail("the file goes past the limit of " + d_limits.name);
}

// Within brackets NumPy wraps a long row, where MATLAB would begin the next.
void row_reader::note_wrapping()
{
    if (d_gaps.values == 0)
        return;
    if (d_filled_lines++ == 0)
        d_first_width = d_gaps.values;
    const char last = d_lines.line().back();
    d_looks_like_matrix = d_looks_like_matrix && d_gaps.values == d_first_width &&
                          d_first_width > 1 && last != ',' && last != '.';
}

void row_reader::forget()
{
    d_table = {};
    d_depth = 0;
    d_is_row_open = false;
}

void row_reader::finish(bool has_column_names, const warning_sink& warn) const
{
    if (d_depth > 0)
        d_lines.fail(d_lines.number(), "the file ends within brackets");
    if (d_dots != 0 && d_table.values.size() == 6) // NumPy keeps three at each end.
        d_lines.fail(d_dots, elided);
    d_commas.check(d_lines, has_column_names);

    if (d_table.rows.size() == 1 && d_filled_lines > 1 && d_looks_like_matrix)
        warn(d_lines.remark(
            d_table.rows[0].line,
            "the lines in these brackets are read as one row; end each with a "
            "semicolon if they are a matrix"));
    if (d_after_blank != 0 && d_table.rows.size() > 1)
        warn(d_lines.remark(
            d_after_blank,
            fmt::format("the empty line above is skipped, and not read as {}",
                        d_table.columns() == 1 ? "0" : "a row")));
    if (d_after_comment != 0)
        warn(d_lines.remark(d_after_comment,
                            "these numbers are joined to those above the comment"));
}

} // namespace gr::gpudsp::io
