// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Numbers in text files. Syntax and names decide how a file is read, and values never do.

#include "io/recording.h"
#include <boost/algorithm/string.hpp>
#include <boost/regex.hpp>

namespace gr::gpudsp::io {

using word_list = std::vector<std::string>;

//! A text file as lines, in which no number has spaces or parentheses.
struct text_file {
    struct line {
        std::size_t number;
        std::string code, comment;
    };
    const std::string path;
    const warning_sink warn;
    std::vector<line> lines;

    text_file(std::string name, warning_sink warnings);
    //! Gives a warning that names the line.
    void tell(std::size_t line, const std::string& text) const;
    //! Throws std::runtime_error. `{}` in \p cause stands for the start of \p text.
    [[noreturn]] void
    fail(std::size_t line, std::string cause, std::string_view text = {}) const;
};

//! Nothing unless all of \p text is one real or complex number.
std::optional<std::complex<double>> to_number(std::string_view text);

struct table_request {
    bool is_list;         //!< One row or column is wanted, not a matrix.
    word_list data_names; //!< Of the one column that holds the data.
    word_list axis_names; //!< The first words of columns that label the rows.
    int limit_bits;       //!< There may be 2 to this power of values.
    std::string columns;  //!< The user's --columns, or empty.
};

struct text_table {
    std::vector<std::complex<float>> values; //!< Row after row.
    std::size_t columns;
    bool is_complex;
};
//! Chooses the columns by their names or by --columns, and reads their numbers.
text_table read_table(const text_file& file, const table_request& request);

} // namespace gr::gpudsp::io
