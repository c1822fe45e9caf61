// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_octave.h"
#include "arguments.h"
#include "io/text/text_lines.h"
#include <algorithm>
#include <array>

namespace gr::gpudsp::io {
namespace {

constexpr auto npos = std::string::npos;
constexpr std::string_view type_mark = "\n# type: ";

bool is_stored_by_rows(std::string_view type)
{
    static constexpr std::array types{
        "scalar", "matrix", "complex scalar", "complex matrix"
    };
    for (const std::string_view prefix : { "global ", "float " })
        if (type.substr(0, prefix.size()) == prefix)
            type.remove_prefix(prefix.size());
    return std::count(types.begin(), types.end(), type) > 0;
}

} // namespace

void simplify_octave_text(std::string& text, const input_file& file)
{
    const std::size_t mark = text.find(type_mark);
    if (mark == npos || text.rfind("# name: ", mark) == npos)
        return;
    const auto fail = [&](std::size_t at, const std::string& cause) {
        const auto line = std::count(text.begin(), text.begin() + at, '\n') + 2;
        throw std::runtime_error(
            fmt::format("{}, line {}: {}", file.name(), line, cause));
    };
    const std::size_t begin = mark + type_mark.size();
    if (const std::size_t second = text.find(type_mark, begin); second != npos)
        fail(second, "a second variable begins, and a file may hold only one");
    const std::string type =
        text.substr(begin, text.find_first_of("\r\n", begin) - begin);
    if (!is_stored_by_rows(type) || text.find("\n# ndims: ", begin) != npos)
        fail(mark,
             "this variable's type, " + excerpt(type) +
                 ", is not stored as plain rows; save it with dlmwrite");

    // "(1,-2)" becomes "(1+-2j)".
    const bool is_complex = type.find("complex") != npos;
    std::string numbers;
    bool is_comment = false;
    for (const char c : text) {
        is_comment = c == '#' || (is_comment && c != '\n');
        if (is_comment)
            continue;
        if (is_complex && c == ')')
            numbers += 'j';
        numbers += is_complex && c == ',' ? '+' : c;
    }
    text = std::move(numbers);
}

} // namespace gr::gpudsp::io
