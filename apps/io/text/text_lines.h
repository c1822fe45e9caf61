// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <string>
#include <string_view>

namespace gr::gpudsp::io {

//! A text file's lines, one at a time, without their comments and outer blanks.
class text_lines
{
public:
    //! Stands on the first line that holds anything. Refuses a file that is not text.
    text_lines(const std::string& path, std::size_t max_bytes);

    text_lines(const text_lines&) = delete;
    text_lines& operator=(const text_lines&) = delete;

    bool is_at_end() const { return d_line.empty(); }
    //! Moves to the next line that holds anything.
    void advance();

    std::string_view line() const { return d_line; }
    //! From 1.
    std::size_t number() const { return d_number; }
    //! Whether a line without even a comment lies before this one.
    bool follows_blank() const { return d_follows_blank; }
    //! Whether a line of nothing but a comment does.
    bool follows_comment() const { return d_follows_comment; }
    //! The last whole-line comment so far, without its mark.
    std::string_view comment() const { return d_comment; }

    //! Drops the start of the line.
    void skip(std::size_t characters);

    //! "FILE, line N: CAUSE", or "FILE: CAUSE" if \p number is 0.
    std::string remark(std::size_t number, const std::string& cause) const;
    [[noreturn]] void fail(std::size_t number, const std::string& cause) const;

private:
    std::string_view without_comment(std::string_view line);

    std::string d_name, d_text;
    std::string_view d_rest, d_line, d_comment;
    std::size_t d_number = 0;
    bool d_follows_blank = false, d_follows_comment = false;
};

//! Without \p characters at either end.
std::string_view trimmed(std::string_view text, std::string_view characters = " \t");

//! In quotes, and fit for a message: short, and without control characters.
std::string excerpt(std::string_view text);

} // namespace gr::gpudsp::io
