// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_lines.h"
#include "arguments.h"
#include "io/text/text_encoding.h"
#include "io/text/text_number.h"
#include "io/text/text_octave.h"
#include <algorithm>

namespace gr::gpudsp::io {
namespace {

constexpr auto npos = std::string_view::npos;

//! Blanks C's comments, and leaves their line ends so that lines keep their numbers.
void blank_block_comments(std::string& text)
{
    for (std::size_t begin = 0; (begin = text.find("/*", begin)) != npos; begin += 2) {
        if (begin > 0 && std::string_view(" \t\r\n,;{").find(text[begin - 1]) == npos)
            continue;
        const std::size_t end = text.find("*/", begin + 2);
        if (end == npos)
            return;
        std::replace_if(
            &text[begin],
            &text[end + 2],
            [](char c) { return c != '\n' && c != '\r'; },
            ' ');
    }
}

bool is_among(char c, std::string_view set) { return set.find(c) != npos; }

/*!
 * Whether the "#" at \p at stands for a value: "#N/A", "#SPILL!" or "#####" from a
 * spreadsheet, which translates them, or "1.#INF" from Microsoft's printf.
 */
bool is_error_mark(std::string_view line, std::size_t at)
{
    // Letters outside ASCII pass as capitals.
    const auto is_capital = [](char c) {
        return (c >= 'A' && c <= 'Z') || (c & 0x80) != 0;
    };
    const std::string_view text = line.substr(at + 1);
    if (at > 1 && line.substr(at - 2, 2) == "1." && !text.empty() && is_capital(text[0]))
        return true;

    const std::string_view word = text.substr(0, text.find_first_of(number_ends));
    for (const std::string_view missing :
         { "N/A", "N/B", "N/D", "NB", "NV", "I/T", "\u041d/\u0414" })
        if (word == missing)
            return true;
    const auto is_of_name = [&](char c) {
        return is_capital(c) || is_among(c, "#/_0!?");
    };
    const std::string_view rest = trimmed(text.substr(word.size()), " ");
    if (word.size() < 2 || !std::all_of(word.begin(), word.end(), is_of_name) ||
        (!rest.empty() && is_letter(rest[0])))
        return false;
    if (word.back() == '!' || word.back() == '?')
        return true;

    // Any other word, where only a cell would stand. A tab may lead to a comment.
    const bool ends_cell = !rest.empty() && is_among(rest[0], ",;\t\"");
    if (at == 0)
        return ends_cell && word.find_first_not_of('#') == npos;
    return is_among(line[at - 1], ends_cell ? ",;\t\"" : ",;\"");
}

bool is_comment(std::string_view line, std::size_t at)
{
    const std::string_view text = line.substr(at);
    switch (text[0]) {
    case '#':
        return !is_error_mark(line, at);
    case '%': // After a number and without words, it is a percent sign.
        return at == 0 || std::any_of(text.begin(), text.end(), is_letter);
    case '/':
        return text.substr(0, 2) == "//";
    case '`':
        return text.substr(0, 3) == "```";
    default:
        return false;
    }
}

} // namespace

text_lines::text_lines(const std::string& path, std::size_t max_bytes)
{
    input_file file(path);
    d_name = file.name();
    d_text = read_text(file, max_bytes);
    simplify_octave_text(d_text, file);
    blank_block_comments(d_text);
    d_rest = d_text;
    advance();
}

void text_lines::advance()
{
    d_line = {};
    d_follows_blank = d_follows_comment = false;
    while (d_line.empty() && !d_rest.empty()) {
        const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
        const std::size_t length =
            std::find_if(d_rest.begin(), d_rest.end(), is_line_end) - d_rest.begin();
        const std::string_view whole = trimmed(d_rest.substr(0, length));
        d_rest.remove_prefix(length);
        d_rest.remove_prefix(d_rest.substr(0, 2) == "\r\n" ? 2 : !d_rest.empty());
        ++d_number;

        if (trimmed(whole, ",;\" \t").empty() && whole != R"("")") // That is a cell.
            d_follows_blank = true;
        else
            d_line = without_comment(whole);
    }
}

std::string_view text_lines::without_comment(std::string_view line)
{
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (is_comment(line, at)) {
            if (at == 0) {
                d_comment = trimmed(line, "#%/` \t");
                d_follows_comment = true;
            }
            return trimmed(line.substr(0, at));
        }
        if (line[at] == '%' || line[at] == '#') // The line will be refused.
            break;
    }
    return line;
}

void text_lines::skip(std::size_t characters)
{
    d_line = trimmed(d_line.substr(std::min(characters, d_line.size())));
    if (d_line.empty())
        advance();
}

std::string text_lines::remark(std::size_t number, const std::string& cause) const
{
    return number == 0 ? d_name + ": " + cause
                       : fmt::format("{}, line {}: {}", d_name, number, cause);
}

void text_lines::fail(std::size_t number, const std::string& cause) const
{
    throw std::runtime_error(remark(number, cause));
}

std::string_view trimmed(std::string_view text, std::string_view characters)
{
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
    return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::string excerpt(std::string_view text)
{
    constexpr std::size_t longest = 40;
    std::size_t length = std::min(text.size(), longest);
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80)
        --length; // Not within a UTF-8 character.
    std::string shown(text.substr(0, length));
    std::replace_if(
        shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, ' ');
    return '"' + shown + (length < text.size() ? "...\"" : "\"");
}

} // namespace gr::gpudsp::io
