// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text_table.h"
#include "arguments.h"

namespace gr::gpudsp::io {

void text_table::require_rectangle(const text_lines& lines) const
{
    for (const row& each : rows)
        if (each.size != columns())
            lines.fail(each.line,
                       fmt::format("the row's length is {}, but that of line {} is {}",
                                   each.size,
                                   rows.front().line,
                                   columns()));
}

bool text_table::first_column_counts() const
{
    const float first = std::round(values.front().real());
    for (std::size_t index = 0; index < rows.size(); ++index)
        if (values[index * columns()] != first + static_cast<float>(index))
            return false;
    return rows.size() > 1 && std::abs(first) < 0x1p24f;
}

void text_table::drop_first_column()
{
    std::size_t kept = 0;
    for (std::size_t index = 0; index < values.size(); ++index)
        if (index % columns() != 0)
            values[kept++] = values[index];
    values.resize(kept);
    for (row& each : rows)
        --each.size;
    if (!names.empty())
        names.erase(names.begin());
}

} // namespace gr::gpudsp::io
