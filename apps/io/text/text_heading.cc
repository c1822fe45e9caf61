// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_heading.h"
#include "io/text/text_lines.h"
#include "io/text/text_number.h"
#include <algorithm>
#include <array>

namespace gr::gpudsp::io {
namespace {

constexpr std::size_t max_words = 1 << 16;

//! The first words of \p line in lower case, with the empty ones between separators.
std::vector<std::string> split(std::string_view line, std::string_view separators)
{
    std::vector<std::string> words;
    for (std::size_t begin = 0; begin <= line.size() && words.size() < max_words;) {
        const std::size_t end =
            std::min(line.find_first_of(separators, begin), line.size());
        words.emplace_back(trimmed(line.substr(begin, end - begin), " \t\""));
        for (char& c : words.back())
            c = is_letter(c) ? static_cast<char>(c | 0x20) : c;
        begin = end + 1;
    }
    return words;
}

//! A number, one with a typing error such as "O.25", or what stands for a missing one.
bool is_meant_as_number(const std::string& word)
{
    static constexpr std::array stand_ins{ "n/a", "na", "null", "none", "o",
                                           "l",   "-",  "?",    "*",    "..." };
    const bool has_wide_digit = word.size() > 2 && word.compare(0, 2, "\xef\xbc") == 0 &&
                                (word[2] & 0xf0) == 0x90;
    if (leading_number(word) || has_wide_digit || word[0] == '#' ||
        std::count(stand_ins.begin(), stand_ins.end(), word) > 0)
        return true;
    const auto letters = std::count_if(word.begin(), word.end(), [](char c) {
        return is_letter(c) && c != 'e' && c != 'i' && c != 'j';
    });
    const bool is_name = is_letter(word[0]) && word[0] != 'o' && word[0] != 'l' &&
                         word.find('.') == std::string::npos;
    return !is_name && letters <= 2 && std::any_of(word.begin(), word.end(), is_digit);
}

} // namespace

heading_kind classify_heading(std::string_view line)
{
    std::size_t numbers = 0, names = 0;
    bool has_doubt = false;
    for (const std::string& word : split(line, " \t,;=:")) {
        if (word.empty())
            continue;
        const bool is_number = is_meant_as_number(word);
        ++(is_number ? numbers : names);
        has_doubt = has_doubt || is_number || is_digit(word[0]) ||
                    (word.find('.') != std::string::npos &&
                     std::any_of(word.begin(), word.end(), is_digit));
    }
    // A date and a time beside their label are not yet a row.
    const std::size_t colons = std::count(line.begin(), line.end(), ':');
    if (numbers > 0 && (names == 0 || numbers > names + colons + (colons > 0)))
        return heading_kind::spoilt_row;
    return has_doubt ? heading_kind::words_and_numbers : heading_kind::words;
}

std::vector<std::string> column_names(std::string_view line)
{
    const bool has_separators = line.find_first_of(",;\t") != std::string_view::npos;
    std::vector<std::string> names = split(line, has_separators ? ",;\t" : " ");
    if (!has_separators)
        names.erase(std::remove(names.begin(), names.end(), ""), names.end());
    while (!names.empty() && names.back().empty())
        names.pop_back();
    return names;
}

} // namespace gr::gpudsp::io
