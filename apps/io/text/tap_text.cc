// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/tap_file.h"
#include "io/text/text.h"

namespace gr::gpudsp::io {

//! Xilinx writes `keyword = values;`, and a comment after the semicolon.
static tap_list read_coe(const text_file& file)
{
    static const boost::regex ends_statement(R"(\A\s*([^;\s].*;|;\s*\z))");
    tap_list list;
    std::string keyword;
    double radix = 10, width = 0;
    for (const auto& [line, code, comment] : file.lines) {
        const std::string text = boost::to_lower_copy(code.substr(0, code.find(';')));
        word_list words;
        for (const std::string& word :
             boost::split(words, text, boost::is_any_of(" \t,="))) {
            const bool is_tap =
                keyword == "coefdata" || boost::ends_with(keyword, "_vector");
            auto value = to_number(word);
            if (keyword.empty() && value)
                file.fail(line, "{} follows the semicolon that ends a list", word);
            if (word.empty() || keyword.empty()) {
                keyword += word;
                continue;
            }
            if (is_tap && radix != 10) { // In two's complement.
                char* end = nullptr;
                const double bits = std::strtoull(&word[0], &end, radix == 2 ? 2 : 16);
                if ((radix != 2 && radix != 16) || *end != '\0' ||
                    bits >= std::exp2(width) || width <= 0)
                    file.fail(line, "{} must fit the radix and coefficient_width", word);
                value = bits - (bits < std::exp2(width - 1) ? 0 : std::exp2(width));
            }
            if (is_tap && !value)
                file.fail(line, "{} is not a number", word);
            if (is_tap)
                list.taps.emplace_back(value->real());
            else if (boost::ends_with(keyword, "radix") || keyword == "coefficient_width")
                (keyword.back() == 'x' ? radix : width) = value.value_or(0).real();
        }
        if (boost::regex_search(code, ends_statement))
            keyword.clear();
    }
    return list;
}

//! Keeps the taps of gr_filter_design's rows of a name and values. Returns the rate.
static double strip_design(text_file& file, double& count)
{
    static const boost::regex row(
        R"re(\A"?(restype|fs|ntaps|taps)"?[\t,;]\s*(?="?([^\s",;]*)))re");
    double rate = 0;
    boost::smatch found;
    for (auto line = file.lines.begin(); line != file.lines.end(); ++line) {
        const bool is_known = boost::regex_search(line->code, found, row);
        if (is_known && found[1] == "restype" && found[2] != "fir")
            file.fail(line->number, "only an FIR filter has taps, not {}", found.str(2));
        if (is_known && (found[1] == "fs" || found[1] == "ntaps"))
            (found[1] == "fs" ? rate : count) =
                to_number(found.str(2)).value_or(0).real();
        const bool are_taps = is_known && found[1] == "taps";
        line->code = are_taps ? found.suffix().str() : "";
        if (are_taps)
            return std::max(0.0, rate);
    }
    file.fail(file.lines.size(), "the design has no row of \"taps\"");
}

tap_list read_text_taps(const std::string& path,
                        const std::string& columns,
                        const warning_sink& warn)
{
    text_file file(path, warn);
    if (extension_of(path) == ".coe")
        return read_coe(file);
    const auto is_type = [](const auto& line) { return line.code.find("restype") < 2; };
    const bool is_design = std::any_of(file.lines.begin(), file.lines.end(), is_type);
    double count = 0;
    const double rate = is_design ? strip_design(file, count) : 0;
    const word_list data{ "taps",   "h",           "coef",        "coeff",
                          "coeffs", "coefficient", "coefficients" };
    const word_list axes{ "t", "time", "n", "k", "j", "index", "sample" };
    text_table table = read_table(file, { true, data, axes, 22, columns });
    if (const std::size_t found = table.values.size(); count > 0 && count != found)
        warn(fmt::format("{}: ntaps is {}, but {} follow", path, count, found));
    return { std::move(table.values), table.is_complex, rate };
}

} // namespace gr::gpudsp::io
