// SPDX-License-Identifier: GPL-3.0-or-later

// Power maps in text, without the counts and axes that label their rows and columns.

#include "arguments.h"
#include "io/matrix_formats.h"
#include "io/text_commas.h"
#include "io/text_heading.h"
#include "io/text_number.h"
#include "io/text_table.h"
#include <algorithm>
#include <array>
#include <limits>

namespace gr::gpudsp::io {
namespace {

using cell = std::complex<double>;

// Fewer powers than these may count, or be in order, by chance.
constexpr std::size_t shortest_count = 3, shortest_axis = 8;

//! A row or a column.
struct cell_line {
    const cell* first;
    std::size_t size, stride;

    double operator[](std::size_t i) const { return first[i * stride].real(); }
};

bool counts_from(double start, const cell_line& cells)
{
    for (std::size_t i = 0; i < cells.size; ++i)
        if (cells[i] != start + static_cast<double>(i))
            return false;
    return cells.size >= shortest_count;
}

//! Whether the cells always rise or always fall, or are evenly spaced as far as floats
//! show.
bool is_axis(const cell_line& cells)
{
    if (cells.size < shortest_axis)
        return false;
    const double begin = cells[0], end = cells[cells.size - 1];
    const double step = (end - begin) / static_cast<double>(cells.size - 1);
    const double rounding =
        std::numeric_limits<float>::epsilon() * std::max(std::abs(begin), std::abs(end));
    bool is_ordered = true, is_even = step != 0;
    for (std::size_t i = 0; i < cells.size; ++i) {
        if (cells.first[i * cells.stride].imag() != 0)
            return false;
        const double error = cells[i] - (begin + step * static_cast<double>(i));
        is_even = is_even && std::abs(error) <= std::abs(step) / 4 + rounding;
        is_ordered = is_ordered && (i == 0 || (cells[i] - cells[i - 1]) * step > 0);
    }
    return is_ordered || is_even;
}

//! The labels in a line such as ",0.5,1.0,..." or "speed,0.5,1.0,...". Others have none.
std::vector<cell> labels_after_corner(std::string_view line)
{
    const std::vector<std::string> names = column_names(text_commas().with_points(line));
    if (names.empty() || leading_number(names[0]) ||
        names[0].find_first_of("[({=#") != std::string::npos)
        return {};
    std::vector<cell> labels;
    for (auto name = names.begin() + 1; name != names.end(); ++name) {
        const auto number = leading_number(*name);
        if (!number)
            return {};
        labels.push_back(number->value);
    }
    const cell_line row{ labels.data(), labels.size(), 1 };
    if (!is_axis(row) && !counts_from(0, row) && !counts_from(1, row))
        labels.clear();
    return labels;
}

void drop_column_labels(text_table& table,
                        const text_lines& lines,
                        const warning_sink& warn)
{
    const std::size_t rows = table.rows.size(), cols = table.columns();
    if (rows < 2)
        return;
    const cell* values = table.values.data();
    const bool counts = table.names.empty() && counts_from(0, { values, cols, 1 });
    // The corner, above an axis of the rows, may hold anything. In a ramp, all rows rise.
    const std::size_t corner =
        cols > shortest_axis && is_axis({ values + cols, rows - 1, cols });
    const auto is_ordered = [&](std::size_t row) {
        return is_axis({ values + row * cols + corner, cols - corner, 1 });
    };
    if (!counts && (!is_ordered(0) || is_ordered(1) || is_ordered(rows - 1)))
        return;
    warn(lines.remark(table.rows[0].line,
                      fmt::format("this row {} the columns, so it is skipped",
                                  counts ? "counts" : "labels")));
    table.values.erase(table.values.begin(), table.values.begin() + cols);
    table.rows.erase(table.rows.begin());
}

bool has_axis_name(const text_table& table)
{
    // Among "range 1", "range 2" and so on, the name is not of one column alone.
    static constexpr std::array words{ "t",        "time",      "timestamp", "f",
                                       "freq",     "frequency", "hz",        "range",
                                       "distance", "index",     "bin" };
    return std::any_of(words.begin(), words.end(), [&](const char* word) {
        return table.column_named({ word }) == 0u;
    });
}

//! An index may come first, then columns that are named as axes, or one that looks like
//! one.
void drop_row_labels(text_table& table, const text_lines& lines, const warning_sink& warn)
{
    const auto drop = [&](const char* role) {
        const std::string which = table.names.empty() || table.names[0].empty()
                                      ? "a leading column"
                                      : "the column " + excerpt(table.names[0]);
        warn(lines.remark(table.rows[0].line,
                          fmt::format("{} {} the rows, so it is skipped", which, role)));
        table.drop_first_column();
    };
    const auto is_ordered = [&](std::size_t col) {
        return is_axis({ &table.values[col], table.rows.size(), table.columns() });
    };

    if (table.columns() < 2)
        return;
    if (!table.names.empty() && table.names[0].empty())
        table.drop_first_column();
    else if (table.rows.size() >= shortest_count && table.first_column_counts())
        drop("counts");
    while (table.columns() > 1 && has_axis_name(table))
        drop("labels");
    if (table.columns() > 1 && is_ordered(0) && !is_ordered(1) &&
        !is_ordered(table.columns() - 1))
        drop("labels");
}

} // namespace

std::unique_ptr<matrix_file> open_text_matrix(const std::string& path,
                                              const matrix_hints& hints,
                                              const warning_sink& warn)
{
    text_lines lines(path, 16 * most_matrix_cells);
    std::size_t labels = 0;
    const auto skip_labels = [&](std::string_view line) {
        const std::vector<cell> found = labels_after_corner(line);
        if (found.empty())
            return false;
        labels = found.size();
        if (line.substr(0, 5) != ",0,1,") // Else it is pandas's.
            warn(lines.remark(lines.number(),
                              "this row labels the columns, so it is skipped"));
        return true;
    };
    text_table table =
        read_table(lines,
                   { most_matrix_cells, most_matrix_cells, matrix_limit_name, false },
                   warn,
                   skip_labels);
    table.require_rectangle(lines);
    table.join_complex_parts();
    if (labels == 0)
        drop_column_labels(table, lines, warn);
    if (labels > 0 && table.columns() == labels + 1)
        table.drop_first_column(); // The corner stands above the rows' labels.
    else
        drop_row_labels(table, lines, warn);

    std::vector<float> cells;
    cells.reserve(table.values.size());
    for (const cell value : table.values)
        cells.push_back(table.is_complex ? std::norm(std::complex<float>(value))
                                         : static_cast<float>(value.real()));
    return matrix_of(std::move(cells),
                     settle_shape(path, { table.rows.size(), table.columns() }, 1, hints),
                     table.is_complex);
}

} // namespace gr::gpudsp::io
