// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/text/text_lines.h"

namespace gr::gpudsp::io {

/*!
 * A comma between digits may part two numbers, mark decimals or group thousands. It marks
 * decimals where quotes, semicolons or tabs part the cells, and the rest of the file has
 * to bear that out.
 */
class text_commas
{
public:
    //! \p line with points for its decimal commas. Valid until the next call.
    std::string_view with_points(std::string_view line);

    //! Notes that the line last given was a row of numbers.
    void accept(std::size_t number);

    //! Refuses a file that can be read in two ways.
    void check(const text_lines& lines, bool has_column_names) const;

private:
    struct sighting {
        std::size_t line = 0; //!< 0 for none.
        std::string cell;
    };

    std::string_view d_line;
    std::string d_changed;
    sighting d_point, d_decimal, d_separator;
    bool d_may_group = true;      //!< Every decimal comma so far is as in "1,234".
    bool d_may_be_decimal = true; //!< Every separator so far is as in "0,25".
};

} // namespace gr::gpudsp::io
