// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text.h"
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <charconv>

namespace gr::gpudsp::io {

static std::string read_text(input_file file)
{
    std::string bytes, part(1 << 16, '\0'), text;
    while (const std::size_t got = file.read_some(part.data(), part.size()))
        if (bytes.append(part, 0, got).size() > 1 << 30 || file.size() > 1U << 30)
            file.fail("it is longer than the limit of 1 GiB of text");
    int size = static_cast<int>(bytes.size()), mark = 0;
    UErrorCode status = U_ZERO_ERROR;
    const char* name = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
    icu::UnicodeString(&bytes[mark], size - mark, name ? name : "UTF-8")
        .toUTF8String(text);
    if (text.find('\0') != std::string::npos)
        file.fail("it is not UTF-8 text; a name for raw floats ends with .f32 or .cf32");
    return text;
}

text_file::text_file(std::string name, warning_sink warnings)
    : path(std::move(name)), warn(std::move(warnings))
{
    // Not a percentage, nor a spreadsheet's #N/A, #DIV/0! or #### in a cell's place.
    static const boost::regex comment_mark(
        R"((?<!\d)%|//|```|#(?= )|(?<![,;"#])#(?!N/?[ADBV]\b|IN[FD]|)"
        R"([^a-z\s]{3,}[!?](?! [a-zA-Z])|[A-Z#]+[\t;,]-?\d*[.\t]))");
    static const std::vector<std::pair<boost::regex, std::string>> rewrites{
        { boost::regex("\u2212"), "-" },
        { boost::regex("\u00a0"), " " },
        { boost::regex("^\"\"$"), "nan" }, // pandas's gap in a single column.
        { boost::regex(R"(np\.\w+\(([^()]*)\)|\(([^(), ]*[\d.][ij])\))"), "$1$2" },
        // "1 + 2i", and NumPy's "1. +2.j". MATLAB reads "1 -2i" as two numbers.
        { boost::regex(R"((?<=[\d.]) *([-+])(?: +(?=[-+\d.e]+[ij]\b)|(?=[-+\d.e]+j)))"),
          "$1" }
    };
    std::string text = read_text(input_file(path));
    text = boost::regex_replace(text, boost::regex("\r\n?"), "\n");
    if (boost::regex_search(text, boost::regex("^# type: [a-z ]*complex"))) // Octave.
        text = boost::regex_replace(text, boost::regex(R"(\((\S+),(\S+)\))"), "$1+$2j");

    word_list all;
    bool is_in_comment = false; // One of C's, which may span lines.
    for (std::string& code : boost::split(all, text, boost::is_any_of("\n"))) {
        std::string comment;
        if (is_in_comment ||
            code.find_first_not_of("0123456789.,;-+eE \t") < code.size()) {
            static const boost::regex block(R"(/\*.*?(\*/|\z))"), open(R"(/\*(?!.*\*/))");
            code.insert(0, is_in_comment ? "/* " : "");
            is_in_comment = boost::regex_search(code, open);
            code = boost::regex_replace(code, block, " ");
            if (boost::smatch mark; boost::regex_search(code, mark, comment_mark))
                comment = code.substr(mark.position());
            code.resize(code.size() - comment.size());
            for (const auto& [pattern, replacement] : rewrites)
                code = boost::regex_replace(code, pattern, replacement);
        }
        lines.push_back({ lines.size() + 1, std::move(code), std::move(comment) });
    }
}

void text_file::tell(std::size_t line, const std::string& text) const
{
    warn(fmt::format("{}, line {}: {}", path, line, text));
}

void text_file::fail(std::size_t line, std::string cause, std::string_view text) const
{
    boost::replace_first(cause, "{}", fmt::format("\"{}\"", text.substr(0, 40)));
    throw std::runtime_error(fmt::format("{}, line {}: {}", path, line, cause));
}

std::optional<std::complex<double>> to_number(std::string_view text)
{
    const char *at = text.data(), *end = at + text.size();
    std::complex<double> sum;
    for (int part = 0; part < 2 && at < end; ++part) {
        double value = 0;
        const auto [rest, problem] = std::from_chars(at + (*at == '+'), end, value);
        const char unit = rest + 1 == end ? static_cast<char>(*rest | 0x20) : '\0';
        if (problem == std::errc() && (unit == 'i' || unit == 'j'))
            return sum + std::complex(0.0, value);
        if (problem == std::errc() && part == 0 && (rest == end || unit == 'f'))
            return value;
        if (problem != std::errc() || rest == end || (*rest != '+' && *rest != '-'))
            break;
        sum = value;
        at = rest;
    }
    return {};
}

} // namespace gr::gpudsp::io
