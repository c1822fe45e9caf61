// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text.h"
#include <set>

namespace gr::gpudsp::io {
namespace {

using boost::regex, boost::regex_search;
using column_list = std::vector<std::size_t>;

struct cell_grid {
    std::vector<std::pair<std::size_t, word_list>> rows; //!< With their lines.
    word_list names;                                     //!< In lower case, or none.
    char separator = ' ';
    bool may_be_wrapped = false; //!< The rows may be one list, broken into lines.
};

//! Without quotes, and without the empty cells at the end.
word_list split(const std::string& text, char separator)
{
    word_list cells(1);
    bool is_quoted = false;
    for (const char c : text) {
        const bool ends =
            !is_quoted && (c == separator || (separator == ' ' && c == '\t'));
        is_quoted ^= c == '"';
        if (ends && (separator != ' ' || !cells.back().empty()))
            cells.emplace_back();
        else if (!ends && c != '"')
            cells.back() += c;
    }
    for (std::string& cell : cells)
        boost::trim(cell);
    while (!cells.empty() && cells.back().empty())
        cells.pop_back();
    return cells;
}

char separator_of(const text_file& file, const table_request& request)
{
    static const regex starts_data(R"(\A[",;]*[-+.\d])");
    std::string data; // The lines from the first number on, and the last one.
    std::size_t first = 0;
    bool is_one_column = false;
    for (const auto& [number, code, comment] : file.lines) {
        const std::string text = boost::trim_copy(code);
        if (first == 0 && !text.empty())
            data.clear();
        if (first == 0 && regex_search(text, starts_data))
            first = number;
        data += text.empty() ? "" : text + '\n';
        for (std::size_t i = 0; first == 0 && i < request.data_names.size(); ++i)
            is_one_column |= boost::iequals(text, request.data_names[i]);
    }
    const auto has = [&](const char* part) { return boost::contains(data, part); };
    if (!has(", ") && !has(",\t") && (has(";") || has("\t")))
        return has(";") ? ';' : '\t';
    if (has(".") || has("\"") || !regex_search(data, regex(R"(\d,\d)")))
        return has(",") ? ',' : ' ';
    if (has(", ") || boost::regex_match(data, regex(R"(-?\d+,\d+\n)")))
        file.fail(first, "0,25 may be one number or two; write 0.25, or 0, 25");
    return has(" ") || is_one_column ? ' ' : ',';
}

bool is_number(const std::string& cell)
{
    return to_number(boost::replace_all_copy(cell, ",", ".")).has_value();
}

//! Whether the cells from \p first on read "0", "1", ..., as pandas names its columns.
bool are_default_names(const word_list& cells, std::size_t first)
{
    std::size_t i = first;
    while (i < cells.size() && cells[i] == std::to_string(i - first))
        ++i;
    return i == cells.size();
}

cell_grid split_table(const text_file& file, const table_request& request)
{
    // A spoilt, missing or assigned first value, which must not pass for a title.
    static const regex spoilt(
        R"((?i)\A[\s",;]*([-+.(]*\d|#|\xef\xbc|\S\S?\.\d|(n/?a|null|none|-|\?)[\s",;]*$))"
        R"(|(=|: )\s*[-+.\de]+(,|[,\s]+[-+.\d][-+.\de,\s]*)\s*$|\A[^a-z]*\d(e?[^a-z])*\z)"),
        assigns(R"((=|: )\s*[-+.\d]+\s*\z)");
    cell_grid grid{ {}, {}, separator_of(file, request) };
    word_list last;
    for (std::size_t i = file.lines.size(); i > 0 && last.empty(); --i)
        last = split(file.lines[i - 1].code, grid.separator);
    std::size_t continued = 0, last_continued = 0;
    for (const auto& [number, code, comment] : file.lines) {
        word_list cells = split(code, grid.separator);
        if (grid.rows.empty() && !last.empty()) {
            const bool is_any = std::any_of(cells.begin(), cells.end(), is_number);
            const bool is_first = is_any && is_number(cells[0]);
            const bool has_corner = is_any && cells[0].empty() && !last[0].empty();
            const bool is_data =
                is_any && !(has_corner && are_default_names(cells, 1)) &&
                (is_first || cells.size() == last.size() || cells[0].empty());
            if (!is_first && (is_data ? !cells[0].empty() : !has_corner) &&
                regex_search(code, spoilt))
                file.fail(number, "{} is not a number; begin a title with #", code);
            if (is_data && cells != last && grid.names.empty() &&
                (is_first ? cells.size() > 2 && are_default_names(cells, 0)
                          : is_number(last[0])))
                file.fail(number,
                          "this row may label the columns: delete it and give --columns, "
                          "or, if it is data, begin it with a number such as 0.0");
            if (!is_data && regex_search(code, assigns))
                file.tell(number, "it is skipped as a title, with its number");
            // The names are in the nearest title that has enough, or else in a comment.
            const bool is_comment = cells.empty() && grid.names.empty();
            std::string title = boost::to_lower_copy(is_comment ? comment : code);
            title.erase(0, title.find_first_not_of("#%/"));
            const word_list names = split(title, grid.separator);
            if (!is_data &&
                (names.size() == last.size() ||
                 (names.size() > 1 && grid.separator != ' ' && !is_comment &&
                  last.size() == 1 &&
                  file.lines[number].code.find(grid.separator) != std::string::npos)))
                grid.names = names;
            if (!is_data)
                continue;
        }
        if (cells.empty())
            continue;
        if (!grid.rows.empty() && grid.rows.back().first + 1 < number &&
            grid.rows.back().first + 1 == grid.rows[0].first + grid.rows.size())
            file.tell(number, "the empty or comment line above is skipped");
        last_continued = boost::ends_with(boost::trim_right_copy(code), ",");
        continued += last_continued;
        grid.rows.emplace_back(number, std::move(cells));
    }
    grid.may_be_wrapped = grid.names.empty() &&
                          continued + !last_continued == grid.rows.size() &&
                          (!last_continued || last.size() < grid.rows[0].second.size());
    return grid;
}

//! C, Python, NumPy or MATLAB, from \p start, the opening bracket in \p line.
cell_grid split_array(const text_file& file, std::size_t line, std::size_t start)
{
    static const regex token(R"([\[\]{}();]|[^\s,\[\]{}();]+)"),
        continued(R"((,|\.\.\.)\s*$)"),
        ending(R"((\.'|[\s,;)]|(dtype|shape)=[\w.(), ]*)*)"),
        two_or_one(R"([\d.] +[-+][\d.]+i)");
    const bool is_assigned = file.lines[line - 1].code.find('=') < start;
    cell_grid grid;
    word_list row;
    int depth = 0, deepest = 0;
    for (; line <= file.lines.size(); ++line, start = 0) {
        std::string text = file.lines[line - 1].code.substr(start);
        const auto end_row = [&] {
            if (!row.empty())
                grid.rows.emplace_back(line, std::exchange(row, {}));
        };
        if (regex_search(text, two_or_one))
            file.fail(line, "1 -2i may be one number or two; write 1-2i or 1, -2i");
        auto rest = text.cbegin();
        for (boost::smatch found; (depth > 0) == (deepest > 0) &&
                                  regex_search(rest, text.cend(), found, token);
             rest = found[0].second) {
            const char c = *found[0].first;
            if (found[0] == "..." && (!is_assigned || found.suffix().length() > 1))
                file.fail(line, "NumPy did not print all values; use numpy.savetxt");
            if (c == '[' || c == '{' || deepest == 0)
                deepest = std::max(deepest, ++depth);
            else if (c == ']' || c == '}' || c == ')' || c == ';')
                end_row(), depth -= c != ';';
            else if (found[0] != "...")
                row.push_back(found[0]);
        }
        if (!boost::regex_match(rest, text.cend(), ending))
            file.fail(line, "{} follows the array", std::string(rest, text.cend()));
        // In MATLAB a line is a row, but NumPy prints a long list in the same way.
        if (depth * deepest == 1 && !row.empty() && !regex_search(text, continued)) {
            grid.may_be_wrapped = !is_assigned;
            end_row();
        }
    }
    if (depth > 0)
        file.fail(line - 1, "the file ends within brackets");
    return grid;
}

//! Splits a table under its titles, or an array in brackets.
cell_grid split_cells(const text_file& file, const table_request& request)
{
    static const regex array(
        R"((?:\A|=|array\()\s*([\[{]\s*(?:$|[-+.\d\[{])|\([-+.\de]+, ))"),
        octave(R"(\A# (ndims: |type: (?!(global |float |complex )*(matrix|scalar))))"),
        starts_data(R"(\A\s*[-+.\d])");
    bool has_type = false;
    for (const auto& [number, code, comment] : file.lines)
        if ((boost::starts_with(comment, "# type: ") && std::exchange(has_type, true)) ||
            (!comment.empty() && regex_search(comment, octave)))
            file.fail(number, "only one variable of plain rows is read; use dlmwrite");
    for (const auto& [number, code, comment] : file.lines) {
        if (regex_search(code, starts_data))
            break;
        if (boost::smatch found; regex_search(code, found, array))
            return split_array(file, number, found.position(1));
    }
    return split_table(file, request);
}

column_list by_flag(const std::string& flag, const word_list& names, std::size_t width)
{
    static const regex range(R"((\d{1,9})(-(\d{1,9})?)?)");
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
    static const regex thousands(R"(-?[1-9]\d{0,2},\d{3})");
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
