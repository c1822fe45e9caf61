// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Numbers in text, as NumPy, MATLAB, C sources and spreadsheets hold them.

#include "io/recording.h"
#include "io/text/text_axis.h"
#include "io/text/text_lines.h"
#include <complex>

namespace gr::gpudsp::io {

struct text_table {
    struct row {
        std::size_t line; //!< Where it begins.
        std::size_t size;
        bool ends_with_comma = false;
    };

    //! Row after row; at least one. An axis of times or frequencies needs doubles.
    std::vector<std::complex<double>> values;
    std::vector<row> rows;
    std::vector<std::string> names; //!< In lower case: one for each column, or none.
    bool is_complex = false;

    //! Of the first row.
    std::size_t columns() const { return rows.front().size; }
    //! Refuses rows of different lengths. What follows needs them equal.
    void require_rectangle(const text_lines& lines) const;

    cell_line column(std::size_t index) const
    {
        return { &values[index], rows.size(), columns() };
    }
    //! Whether the first column counts up by one from a whole number.
    bool first_column_counts() const;
    //! Whether it has an empty name, as pandas and R give their index.
    bool has_unnamed_index() const { return !names.empty() && names[0].empty(); }
    void drop_first_column();

    //! The only column whose name's first word is among \p choices.
    std::optional<std::size_t>
    column_named(std::initializer_list<std::string_view> choices) const;
    //! Drops the other columns.
    void keep_column(std::size_t kept);
    //! If two columns are named as real and imaginary parts, makes them the only one.
    void join_complex_parts();
};

struct table_limits {
    std::size_t max_rows, max_values;
    std::string name; //!< Such as "2^22 taps".
    bool needs_finite;
};

//! Offered each line above the first row. Returns whether to pass over it.
using line_claim = std::function<bool(std::string_view)>;

/*!
 * Reads from the current line to the end. A row is a line, or within brackets what lies
 * between brackets and semicolons. What is wrong or ambiguous throws std::runtime_error.
 */
text_table read_table(text_lines& lines,
                      const table_limits& limits,
                      const warning_sink& warn,
                      const line_claim& claim = {});

} // namespace gr::gpudsp::io
