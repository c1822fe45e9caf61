// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text.h"

namespace gr::gpudsp::io {
namespace {

using boost::regex, boost::regex_search;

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

} // namespace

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

} // namespace gr::gpudsp::io
