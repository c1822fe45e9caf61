// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Numbers in text, as NumPy, MATLAB, C sources and spreadsheets hold them.

#include "io/recording.h"
#include "io/text_lines.h"
#include <complex>

namespace gr::gpudsp::io {

struct text_table {
    struct row {
        std::size_t line; //!< Where it begins.
        std::size_t size;
        bool ends_with_comma = false;
    };

    std::vector<std::complex<float>> values; //!< Row after row; at least one.
    std::vector<row> rows;
    std::vector<std::string> names; //!< In lower case: one for each column, or none.
    bool is_complex = false;

    //! Of the first row.
    std::size_t columns() const { return rows.front().size; }
    //! Refuses rows of different lengths. What follows needs them equal.
    void require_rectangle(const text_lines& lines) const;

    //! Whether the first column counts up by one from a whole number.
    bool first_column_counts() const;
    void drop_first_column();
};

struct table_limits {
    std::size_t most_rows, most_values;
    std::string name; //!< Such as "2^22 taps".
    bool needs_finite;
};

/*!
 * Reads from the current line to the end. A row is a line, or within brackets what lies
 * between brackets and semicolons. What is wrong or ambiguous throws std::runtime_error.
 */
text_table
read_table(text_lines& lines, const table_limits& limits, const warning_sink& warn);

} // namespace gr::gpudsp::io
