// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_encoding.h"
#include "arguments.h"

namespace gr::gpudsp::io {
namespace {

constexpr const char* not_text =
    "it is not UTF-8 text; save it as that, or if it holds raw "
    "floats, end its name with .f32 or .cf32";

bool is_utf16(std::string_view text)
{
    return text.substr(0, 2) == "\xff\xfe" || text.substr(0, 2) == "\xfe\xff";
}

//! As Excel's "Unicode text" and PowerShell's redirection write it.
std::string from_utf16(std::string_view bytes, const input_file& file)
{
    if (bytes.size() % 2 != 0)
        file.fail(not_text);
    const bool is_big_endian = bytes[0] == '\xfe';
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        const unsigned char high = bytes[at + !is_big_endian],
                            low = bytes[at + is_big_endian];
        const bool is_surrogate = (high & 0xf8) == 0xd8; // No part of a number.
        const unsigned code = is_surrogate ? 0xfffd : high << 8 | low;
        if (code == 0)
            file.fail(not_text);
        const int trailing = (code >= 0x80) + (code >= 0x800);
        constexpr unsigned leads[] = { 0, 0xc0, 0xe0 };
        text += static_cast<char>(leads[trailing] | code >> 6 * trailing);
        for (int left = trailing - 1; left >= 0; --left)
            text += static_cast<char>(0x80 | (code >> 6 * left & 0x3f));
    }
    return text;
}

} // namespace

std::string read_text(input_file& file, std::size_t max_bytes)
{
    std::string text, chunk(1 << 16, '\0');
    while (const std::size_t got = file.read(chunk.data(), chunk.size())) {
        text.append(chunk, 0, got);
        if (!is_utf16(text) && chunk.find('\0') < got)
            file.fail(not_text);
        if (file.size().value_or(text.size()) > max_bytes)
            file.fail(fmt::format("it is longer than the limit of {} bytes", max_bytes));
    }
    if (is_utf16(text))
        text = from_utf16(text, file);
    if (text.compare(0, 3, "\xef\xbb\xbf") == 0)
        text.erase(0, 3);
    return text;
}

} // namespace gr::gpudsp::io
