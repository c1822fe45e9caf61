// SPDX-License-Identifier: GPL-3.0-or-later

// Power maps in text, without the counts and axes that label their rows and columns.

#include "arguments.h"
#include "io/matrix_formats.h"
#include "io/text_heading.h"
#include "io/text_number.h"
#include "io/text_table.h"
#include <algorithm>
#include <limits>

namespace gr::gpudsp::io {
namespace {

using cell = std::complex<float>;

// Fewer powers than these may be evenly spaced by chance.
constexpr std::size_t shortest_axis = 8;

//! Whether cells \p stride apart rise or fall by one step, as far as they were printed.
bool is_evenly_spaced(const cell* first, std::size_t count, std::size_t stride)
{
    if (count < shortest_axis)
        return false;
    const double begin = first->real(), end = first[(count - 1) * stride].real();
    const double step = (end - begin) / static_cast<double>(count - 1);
    const double rounding =
        std::numeric_limits<float>::epsilon() * std::max(std::abs(begin), std::abs(end));
    for (std::size_t i = 0; i < count; ++i) {
        const cell value = first[i * stride];
        const double error = value.real() - (begin + step * static_cast<double>(i));
        if (value.imag() != 0 || !(std::abs(error) <= std::abs(step) / 4 + rounding))
            return false;
    }
    return step != 0;
}

//! Skips a first line such as ",0.5,1.0,..." or "speed,0.5,1.0,...". Returns its numbers'
//! count.
std::size_t skip_labels_after_corner(text_lines& lines, const warning_sink& warn)
{
    const std::vector<std::string> names = column_names(lines.line());
    if (names.empty() || leading_number(names[0]) ||
        names[0].find_first_of("[({=") != std::string::npos)
        return 0;
    std::vector<cell> labels;
    for (auto name = names.begin() + 1; name != names.end(); ++name) {
        const auto number = leading_number(*name);
        if (!number)
            return 0;
        labels.emplace_back(number->value);
    }
    if (!is_evenly_spaced(labels.data(), labels.size(), 1))
        return 0;
    if (!names[0].empty() || labels[0] != 0.0f ||
        labels[1] != 1.0f) // Else it is pandas's.
        warn(lines.remark(lines.number(),
                          "this row labels the columns, so it is skipped"));
    lines.advance();
    return labels.size();
}

void drop_column_labels(text_table& table,
                        const text_lines& lines,
                        const warning_sink& warn)
{
    const std::size_t cols = table.columns();
    if (table.rows.size() < 2 || cols < 3)
        return;
    const cell* row = table.values.data();
    bool counts = table.names.empty();
    for (std::size_t col = 0; counts && col < cols; ++col)
        counts = row[col] == static_cast<float>(col);
    // The corner, above an axis of the rows, may hold anything. In a ramp, all rows rise.
    const std::size_t corner =
        cols > shortest_axis && is_evenly_spaced(row + cols, table.rows.size() - 1, cols);
    const auto is_even = [&](const cell* start) {
        return is_evenly_spaced(start + corner, cols - corner, 1);
    };
    if (!counts && (!is_even(row) || is_even(row + cols)))
        return;
    warn(lines.remark(table.rows[0].line,
                      fmt::format("this row {} the columns, so it is skipped",
                                  counts ? "counts" : "labels")));
    table.values.erase(table.values.begin(), table.values.begin() + cols);
    table.rows.erase(table.rows.begin());
}

void drop_row_labels(text_table& table, const text_lines& lines, const warning_sink& warn)
{
    const std::size_t rows = table.rows.size(), cols = table.columns();
    if (cols < 2)
        return;
    const cell* column = table.values.data();
    if (table.names.empty() || !table.names[0].empty()) {
        const bool counts = rows > 2 && table.first_column_counts();
        if (!counts && (!is_evenly_spaced(column, rows, cols) ||
                        is_evenly_spaced(column + 1, rows, cols)))
            return;
        warn(lines.remark(table.rows[0].line,
                          fmt::format("the first column {} the rows, so it is skipped",
                                      counts ? "counts" : "labels")));
    }
    table.drop_first_column();
}

} // namespace

std::unique_ptr<matrix_file> open_text_matrix(const std::string& path,
                                              const matrix_hints& hints,
                                              const warning_sink& warn)
{
    text_lines lines(path, 16 * most_matrix_cells);
    const std::size_t labels = skip_labels_after_corner(lines, warn);
    text_table table = read_table(
        lines, { most_matrix_cells, most_matrix_cells, matrix_limit_name, false }, warn);
    table.require_rectangle(lines);
    if (labels == 0)
        drop_column_labels(table, lines, warn);
    else if (table.columns() == labels + 1)
        table.names.assign(labels + 1, ""); // The corner stands above the rows' labels.
    drop_row_labels(table, lines, warn);

    std::vector<float> cells;
    cells.reserve(table.values.size());
    for (const std::complex<float> value : table.values)
        cells.push_back(table.is_complex ? std::norm(value) : value.real());
    return matrix_of(std::move(cells),
                     settle_shape(path, { table.rows.size(), table.columns() }, 1, hints),
                     table.is_complex);
}

} // namespace gr::gpudsp::io
