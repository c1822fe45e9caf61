// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/text/text_commas.h"
#include "io/text/text_number.h"
#include "io/text/text_table.h"
#include <stdexcept>

namespace gr::gpudsp::io {

//! Why a line is not numbers. Above the first row, it may still be a title.
struct not_a_row : std::runtime_error {
    using runtime_error::runtime_error;
};

//! Where the first bracket of "h = [", "array([" or "float h[3] = {" is, or else 0.
std::size_t start_of_list(std::string_view line);

//! Gathers lines of numbers, separators and brackets into a table's rows.
class row_reader
{
public:
    row_reader(const text_lines& lines, const table_limits& limits)
        : d_lines(lines), d_limits(limits)
    {
    }

    //! Takes the current line from \p start on, or throws not_a_row.
    void read_line(std::size_t start);
    //! Drops the numbers so far: their line was a title.
    void forget();
    //! Refuses numbers that end too soon, and warns of what may be meant otherwise.
    void finish(bool has_column_names, const warning_sink& warn) const;

    bool has_begun() const { return !d_table.values.empty() || d_depth > 0; }
    //! The empty cells before each row.
    std::size_t indent() const { return d_indent; }
    text_table& table() { return d_table; }

private:
    //! What has come between the values of the current line.
    struct gaps {
        std::size_t values = 0;
        std::size_t separators = 0, tabs = 0; //!< Since the last value.
        bool has_space = false, has_separator = false;
    };

    std::size_t read_punctuation(std::string_view line, std::size_t at);
    void add(const text_number& number, std::string_view line, std::size_t at);
    void check_gap(std::string_view next);
    void check_value(const text_number& number, std::string_view text) const;
    void note_wrapping();

    const text_lines& d_lines;
    const table_limits& d_limits;

    text_table d_table;
    text_commas d_commas;
    gaps d_gaps;
    std::size_t d_depth = 0; //!< Of brackets.
    std::size_t d_indent = 0;
    bool d_is_row_open = false;

    std::size_t d_dots = 0, d_after_blank = 0,
                d_after_comment = 0; //!< Line numbers, or 0.
    std::size_t d_filled_lines = 0, d_first_width = 0;
    bool d_looks_like_matrix = true;
};

} // namespace gr::gpudsp::io
