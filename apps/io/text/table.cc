// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text.h"
#include <set>

namespace gr::gpudsp::io {
namespace {

using column_list = std::vector<std::size_t>;

column_list by_flag(const std::string& flag, const word_list& names, std::size_t width)
{
    static const boost::regex range(R"((\d{1,9})(-(\d{1,9})?)?)");
    column_list chosen;
    word_list parts;
    for (const std::string& part : boost::split(parts, flag, boost::is_any_of(","))) {
        auto named = std::find(names.begin(), names.end(), boost::to_lower_copy(part));
        std::size_t first = named - names.begin() + 1,
                    last = first * (named != names.end());
        if (boost::smatch m; boost::regex_match(part, m, range)) {
            first = std::stoul(m[1]);
            last = m[3].matched ? std::stoul(m[3]) : m[2].matched ? width : first;
        }
        const auto rule = fmt::format("hold names, or numbers from 1 to {}", width);
        require(first >= 1 && first <= last && last <= width, "--columns", flag, rule);
        while (first <= last)
            chosen.push_back(first++ - 1);
    }
    return chosen;
}

//! Returns whether what remains \p chosen is a real and an imaginary part.
bool choose_by_name(const cell_grid& grid,
                    const table_request& request,
                    column_list& chosen)
{
    // The only column with one of the \p names, up to the first of \p ends.
    const auto only = [&](const word_list& names, const char* ends = "([") {
        column_list found;
        for (const std::size_t column : chosen) {
            const std::string& name = grid.names[column];
            const auto start = boost::trim_copy(name.substr(0, name.find_first_of(ends)));
            if (std::find(names.begin(), names.end(), start) != names.end())
                found.push_back(column);
        }
        return found.size() == 1 ? found : column_list{};
    };
    const column_list all = chosen, data = only(request.data_names);
    for (const std::string& axis : request.axis_names)
        if (const auto found = only({ axis }, "([_ ");
            !found.empty() && (chosen.size() > 1 || all.size() == 1) &&
            (axis.size() > 1 || found[0] < 3))
            chosen.erase(std::find(chosen.begin(), chosen.end(), found[0]));
    const auto re = only({ "re", "real", "i" }), im = only({ "im", "imag", "q" });
    const bool is_pair = chosen.size() == 2 && !re.empty() && !im.empty();
    // Between spaces, a title such as "range doppler map" would pass for names.
    const bool is_prose = grid.separator == ' ' && !is_pair;
    if (is_prose && grid.rows.size() == 1)
        chosen = all;
    else if (is_prose && all.size() > 2 && chosen != (data.empty() ? all : data))
        chosen.clear();
    else if (is_pair || !data.empty())
        chosen = is_pair ? column_list{ re[0], im[0] } : data;
    return is_pair;
}

} // namespace

text_table read_table(const text_file& file, const table_request& request)
{
    cell_grid grid = split_cells(file, request);
    auto& rows = grid.rows;
    if (rows.empty())
        throw std::runtime_error(file.path + ": it holds no numbers");
    const bool is_open = request.columns.empty(), is_named = !grid.names.empty();
    word_list& top = rows[0].second;
    if (top == word_list{ "0" } && !is_named && rows.size() > 1 &&
        boost::contains(rows[1].second[0], "."))
        file.tell(rows[0].first, "0 is read as a value, not as pandas's name");
    const bool is_two_wide = top.size() == 2 && !boost::ends_with(top[0], "j");
    if (grid.may_be_wrapped && request.is_list && is_open && !is_two_wide) {
        for (std::size_t row = 1; row < rows.size(); ++row)
            top.insert(top.end(), rows[row].second.begin(), rows[row].second.end());
        rows.resize(1);
    }

    // A leading column without a name is pandas's index, or a spreadsheet's margin.
    const word_list& head = is_named ? grid.names : top;
    const std::size_t width = head.size();
    column_list chosen;
    for (std::size_t c = 0; c < width; ++c)
        if (!chosen.empty() || !head[c].empty() ||
            (!is_named && !rows.back().second[0].empty()))
            chosen.push_back(c);
    const column_list offered = chosen;
    if (!is_open)
        chosen = by_flag(request.columns, grid.names, width);
    const bool is_pair = is_open ? is_named && choose_by_name(grid, request, chosen)
                                 : request.is_list && chosen.size() == 2;
    const bool is_wide = !is_open || (chosen.size() > 2 && !grid.may_be_wrapped);
    const bool is_clear = (is_wide && !request.is_list) || is_pair || rows.size() == 1;
    if (chosen.empty() || (chosen.size() > 1 && !is_clear))
        file.fail(rows[0].first,
                  "any column may hold the data; give --columns, or name one {}, or two "
                  "re and im, in a line above (decimal commas need quotes or semicolons)",
                  request.data_names[0]);
    const std::set<std::size_t> kept(chosen.begin(), chosen.end());
    for (const std::size_t c : offered)
        if (is_open && kept.count(c) == 0)
            file.warn(file.path + ": the column \"" + grid.names[c] + "\" is skipped");

    text_table table{ {}, is_pair ? 1 : chosen.size(), is_pair };
    if (rows.size() * table.columns > std::size_t{ 1 } << request.limit_bits)
        file.fail(1, fmt::format("the limit is 2^{} values", request.limit_bits));
    static const boost::regex thousands(R"(-?[1-9]\d{0,2},\d{3})");
    std::size_t comma_line = 0;
    bool has_point = false, is_decimal = grid.separator == ';';
    for (auto& [line, cells] : rows) {
        if (cells.size() > width || (cells.size() < width && !is_named))
            file.fail(line, fmt::format("it has {} cells, not {}", cells.size(), width));
        cells.resize(width);
        for (std::size_t i = 0; i < chosen.size(); ++i) {
            const std::string& cell = cells[chosen[i]];
            has_point |= boost::contains(cell, ".");
            if (boost::contains(cell, ",")) {
                comma_line = comma_line > 0 ? comma_line : line;
                is_decimal = is_decimal || !boost::regex_match(cell, thousands);
            }
            const auto value = to_number(boost::replace_all_copy(cell, ",", "."));
            if (!value)
                file.fail(line, "{} is not a number", cell);
            if (request.is_list && !std::isfinite(std::abs(std::complex<float>(*value))))
                file.fail(line, "{} is not finite as a float", cell);
            table.is_complex |= cell.find_first_of("ijIJ", cell.size() - 1) < cell.size();
            if (is_pair && i == 1)
                table.values.back() += *value * std::complex(0.0, 1.0);
            else
                table.values.emplace_back(*value);
        }
    }
    if (comma_line > 0 && (has_point || !is_decimal))
        file.fail(comma_line, "a comma may mark decimals or thousands; write 1234.5");
    return table;
}

} // namespace gr::gpudsp::io
