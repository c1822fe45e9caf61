// SPDX-License-Identifier: GPL-3.0-or-later

// Power maps in text, without the counts and axes that label their rows and columns.

#include "arguments.h"
#include "io/matrix_formats.h"
#include "io/text/text_axis.h"
#include "io/text/text_commas.h"
#include "io/text/text_heading.h"
#include "io/text/text_number.h"
#include "io/text/text_table.h"
#include <algorithm>
#include <array>

namespace gr::gpudsp::io {
namespace {

using cell = std::complex<double>;

//! Where its place already suggests labels.
bool may_be_labels(const cell_line& row)
{
    return row.looks_like_axis() ||
           (row.size >= shortest_count && (row.counts_from(0) || row.counts_from(1)));
}

//! Empty, or words with perhaps a unit in brackets, but not the start of a list.
bool is_corner(const std::string& name)
{
    const std::size_t opening = name.find_first_of("[({");
    return !leading_number(name) && name.find_first_of("=#") == std::string::npos &&
           (opening == std::string::npos ||
            name.find_first_of("])}", opening) != std::string::npos);
}

//! The labels in a line such as ",0.5,1.0,..." or "speed,0.5,1.0,...". Others have none.
std::vector<cell> labels_after_corner(std::string_view line)
{
    const std::vector<std::string> names = column_names(text_commas().with_points(line));
    if (names.empty() || !is_corner(names[0]))
        return {};
    std::vector<cell> labels;
    for (auto name = names.begin() + 1; name != names.end(); ++name) {
        const auto number = leading_number(*name);
        if (!number)
            return {};
        labels.push_back(number->value);
    }
    if (!may_be_labels({ labels.data(), labels.size(), 1 }))
        labels.clear();
    return labels;
}

void drop_first_row(text_table& table,
                    const text_lines& lines,
                    const warning_sink& warn,
                    const char* role)
{
    warn(lines.remark(table.rows[0].line,
                      fmt::format("this row {} the columns, so it is skipped", role)));
    table.values.erase(table.values.begin(), table.values.begin() + table.columns());
    table.rows.erase(table.rows.begin());
}

//! As when tabs part the cells and the corner is empty.
bool lacks_corner(const text_table& table)
{
    return table.rows.size() > 1 && table.rows[1].size == table.columns() + 1 &&
           may_be_labels({ table.values.data(), table.columns(), 1 });
}

void drop_column_labels(text_table& table,
                        const text_lines& lines,
                        const warning_sink& warn)
{
    const std::size_t rows = table.rows.size(), cols = table.columns();
    if (rows < 2)
        return;
    const cell* values = table.values.data();
    // The corner, above an axis of the rows, may hold anything. In a ramp, all rows rise.
    const std::size_t corner =
        cols > shortest_axis && cell_line{ values + cols, rows - 1, cols }.is_even();
    const auto row = [&](std::size_t index) {
        return cell_line{ values + index * cols + corner, cols - corner, 1 };
    };
    if (table.names.empty() && cols >= shortest_count &&
        cell_line{ values, cols, 1 }.counts_from(0))
        drop_first_row(table, lines, warn, "counts");
    else if (row(0).is_even() && !row(1).is_even())
        drop_first_row(table, lines, warn, "labels");
    else if (row(0).looks_like_axis() && !row(rows - 1).looks_like_axis())
        warn(lines.remark(table.rows[0].line,
                          "this row is read as powers; remove it if it is an axis"));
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

//! An index may come first, then columns that are named as axes, then one that looks like
//! one.
void drop_row_labels(text_table& table, const text_lines& lines, const warning_sink& warn)
{
    const auto tell = [&](const char* what) {
        const std::string which = table.names.empty()
                                      ? "a leading column"
                                      : "the column " + excerpt(table.names[0]);
        warn(lines.remark(table.rows[0].line, which + ' ' + what));
    };
    const auto drop = [&](const char* why = "labels the rows, so it is skipped") {
        tell(why);
        table.drop_first_column();
    };

    if (table.columns() < 2)
        return;
    if (table.has_unnamed_index())
        table.drop_first_column();
    else if (table.rows.size() >= shortest_count && table.first_column_counts())
        drop("counts the rows, so it is skipped");
    while (table.columns() > 1 && has_axis_name(table) &&
           (table.column(0).is_ordered() || table.column(0).looks_like_axis()))
        drop();
    if (table.columns() < 2)
        return;

    // In a wider table, an uneven fall is as likely to be clutter.
    const bool stands_out = table.column(0).looks_like_axis() &&
                            !table.column(table.columns() - 1).looks_like_axis();
    const bool is_unnamed_pair =
        table.names.empty() && table.columns() == 2 && table.rows.size() >= shortest_axis;
    if ((table.column(0).is_even() && !table.column(1).is_even()) ||
        (stands_out && table.columns() == 2))
        drop();
    else if (stands_out || has_axis_name(table) || is_unnamed_pair)
        tell("is read as powers; remove it if it is an axis");
}

} // namespace

std::unique_ptr<matrix_file> open_text_matrix(const std::string& path,
                                              const matrix_hints& hints,
                                              const warning_sink& warn)
{
    text_lines lines(path, 16 * max_matrix_cells);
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
                   { max_matrix_cells, max_matrix_cells, matrix_limit_name, false },
                   warn,
                   skip_labels);
    if (labels == 0 && lacks_corner(table)) {
        labels = table.columns();
        drop_first_row(table, lines, warn, "labels");
    }
    table.require_rectangle(lines);
    if (labels == 0)
        drop_column_labels(table, lines, warn);
    if (labels > 0 && table.columns() == labels + 1)
        table.drop_first_column(); // The corner stands above the rows' labels.
    else
        drop_row_labels(table, lines, warn);
    if (table.columns() == 2)
        table.join_complex_parts();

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
