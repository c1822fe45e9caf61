// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/tap_file.h"
#include "io/containers.h"
#include "io/text/text.h"
#include <map>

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

//! Leaves only the taps of gr_filter_design's rows of a name and values. Returns its
//! `fs` and `ntaps`.
static std::map<std::string, double> strip_design(text_file& file)
{
    static const boost::regex entry(
        R"re(\A"?(restype|fs|ntaps|taps)"?[\t,;]\s*(?="?([^\s",;]*)))re");
    std::map<std::string, double> numbers;
    for (auto& [line, code, comment] : file.lines) {
        const std::string row = std::exchange(code, "");
        boost::smatch found;
        if (!boost::regex_search(row, found, entry))
            continue;
        if (found[1] == "restype" && found[2] != "fir")
            file.fail(line, "only an FIR filter has taps, not {}", found.str(2));
        if (found[1] == "taps") {
            code = found.suffix();
            return numbers;
        }
        numbers[found[1]] = to_number(found.str(2)).value_or(0).real();
    }
    file.fail(file.lines.size(), "the design has no row of \"taps\"");
}

static tap_list read_text(text_file file, const std::string& columns)
{
    if (extension_of(file.path) == ".coe")
        return read_coe(file);
    std::map<std::string, double> design;
    const auto is_type = [](const auto& line) { return line.code.find("restype") < 2; };
    if (std::any_of(file.lines.begin(), file.lines.end(), is_type))
        design = strip_design(file);
    const word_list data{ "taps",   "h",           "coef",        "coeff",
                          "coeffs", "coefficient", "coefficients" };
    const word_list axes{ "t", "time", "n", "k", "j", "index", "sample" };
    text_table table = read_table(file, { true, data, axes, 22, columns });
    const double count = design["ntaps"];
    if (const std::size_t found = table.values.size(); count > 0 && count != found)
        file.warn(fmt::format("{}: ntaps is {}, but {} follow", file.path, count, found));
    return { std::move(table.values), table.is_complex, std::max(0.0, design["fs"]) };
}

//! Stops once it has too many.
static tap_list read_samples(recording& source)
{
    constexpr std::size_t chunk = 1 << 12;
    const std::size_t parts = source.layout.frame_floats();
    std::vector<float> numbers(chunk * parts);
    tap_list list{ {}, source.layout.is_complex, source.layout.rate };
    for (std::size_t got = 1; got > 0 && list.taps.size() <= max_taps;) {
        got = source.read(numbers.data(), chunk);
        for (std::size_t i = 0; i < got * parts; i += parts)
            list.taps.emplace_back(numbers[i], list.is_complex ? numbers[i + 1] : 0);
    }
    return list;
}

tap_list
read_taps(const std::string& path, const std::string& columns, const warning_sink& warn)
{
    const open_file file(path); // For its messages.
    const container kind = container_of(path);
    const bool is_array = kind == container::npy || extension_of(path) == ".npz";
    tap_list list;
    if (!is_array && kind == container::raw && !sample_format::of_path(path)) {
        list = read_text(text_file(path, warn), columns);
    } else {
        if (!columns.empty())
            refuse("--columns", columns, "be left out, as the taps are not text");
        const auto source = is_array ? open_npy_taps(input_file(path, warn))
                                     : open_recording(path, {}, warn);
        if (const int count = source->layout.channels; count != 1)
            file.fail("it has {} channels, but taps are one; save that one alone", count);
        list = read_samples(*source);
    }
    if (list.taps.empty())
        file.fail("it holds no taps");
    if (list.taps.size() > max_taps)
        file.fail("it goes past the limit of 2^22 taps");
    for (std::size_t i = 0; i < list.taps.size(); ++i)
        if (!std::isfinite(list.taps[i].real()) || !std::isfinite(list.taps[i].imag()))
            file.fail("tap {}, counted from 0, is not a finite float", i);
    return list;
}

} // namespace gr::gpudsp::io
