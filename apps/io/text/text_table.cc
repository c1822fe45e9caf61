// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_table.h"
#include "arguments.h"
#include "io/text/text_number.h"
#include <algorithm>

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
    const double first = std::round(values.front().real());
    return std::abs(first) < 0x1p53 && column(0).counts_from(first);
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

std::optional<std::size_t>
text_table::column_named(std::initializer_list<std::string_view> choices) const
{
    const auto matches = [&](const std::string& name) {
        const std::string word(name.begin(),
                               std::find_if_not(name.begin(), name.end(), is_letter));
        return std::count(choices.begin(), choices.end(), word) > 0;
    };
    if (std::count_if(names.begin(), names.end(), matches) != 1)
        return {};
    return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

void text_table::keep_column(std::size_t kept)
{
    for (std::size_t index = 0; index < rows.size(); ++index)
        values[index] = values[index * columns() + kept];
    values.resize(rows.size());
    for (row& each : rows)
        each.size = 1;
    names.clear();
}

void text_table::join_complex_parts()
{
    auto real = column_named({ "re", "real" });
    auto imag = column_named({ "im", "imag", "imaginary" });
    if (!real || !imag) {
        real = column_named({ "i" });
        imag = column_named({ "q" });
    }
    if (!real || !imag || is_complex)
        return;
    for (std::size_t at = 0; at < values.size(); at += columns())
        values[at + *real].imag(values[at + *imag].real());
    keep_column(*real);
    is_complex = true;
}

} // namespace gr::gpudsp::io
