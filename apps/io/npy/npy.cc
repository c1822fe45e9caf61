// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/npy/npy.h"
#include "arguments.h"
#include <boost/endian/conversion.hpp>
#include <boost/regex.hpp>
#include <spdlog/fmt/ranges.h>
#include <limits>
#include <numeric>

namespace gr::gpudsp::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_dictionary = 1 << 20;
constexpr const char* damaged = "its .npy header is damaged";
constexpr const char* truncated = "it is truncated within its .npy header";

//! What \p pattern captures of the value of \p key in a Python dictionary.
std::string value_of(const std::string& dictionary,
                     const std::string& key,
                     const char* pattern,
                     const input_file& file)
{
    const boost::regex entry(fmt::format(R"(['"]{}['"] *: *{})", key, pattern));
    boost::smatch found;
    if (!boost::regex_search(dictionary, found, entry))
        file.fail(fmt::format("{}: it has no valid '{}'", damaged, key));
    return found[1];
}

sample_format format_of(const std::string& dictionary, const input_file& file)
{
    const std::string descr =
        value_of(dictionary, "descr", R"(['"]?(\[|[<>|=]\w+))", file);
    if (descr == "[")
        file.fail("it holds a structured array; save one of its fields");
    const std::string type = descr.substr(1);
    if (boost::regex_match(type, boost::regex("f4|f8|c8|c16|[iu][1248]"))) {
        const bool is_complex = type[0] == 'c';
        return { is_complex ? number_kind::floating : static_cast<number_kind>(type[0]),
                 std::stoi(type.substr(1)) / (is_complex ? 2 : 1),
                 is_complex,
                 descr[0] == '>' };
    }

    const char* content = type == "f2"                       ? "float16"
                          : type == "f16" || type == "c32"   ? "long doubles"
                          : type[0] == 'O'                   ? "Python objects"
                          : type[0] == 'b'                   ? "booleans"
                          : type[0] == 'U' || type[0] == 'S' ? "strings"
                                                             : "an unknown type";
    file.fail(fmt::format("it holds {}; save it as float32 or complex64", content));
}

std::vector<std::uint64_t> shape_of(const std::string& dictionary,
                                    std::uint64_t sample_bytes,
                                    const input_file& file)
{
    // Python 2 wrote "3L".
    const std::string tuple = value_of(dictionary, "shape", R"(\(([\dL, ]*)\))", file);
    const boost::regex digits(R"(\d+)");
    std::vector<std::uint64_t> shape;
    std::uint64_t room = std::numeric_limits<std::int64_t>::max() / sample_bytes;
    for (boost::sregex_iterator axis(tuple.begin(), tuple.end(), digits), end;
         axis != end;
         ++axis) {
        shape.push_back(std::strtoull(axis->str().c_str(), nullptr, 10));
        if (shape.back() > room)
            file.fail(fmt::format("{}: the shape is larger than any file", damaged));
        room /= std::max<std::uint64_t>(shape.back(), 1);
    }
    return shape;
}

} // namespace

stretch npy_header::data() const
{
    return { bytes,
             std::accumulate(shape.begin(),
                             shape.end(),
                             std::uint64_t{ format.bytes() },
                             std::multiplies<>()) };
}

npy_header read_npy_header(input_file& file)
{
    file.require_disk();
    const std::string start = file.read_at(0, 12);
    if (start.empty())
        file.fail("it is empty");
    if (start.substr(0, 2) == "PK")
        file.fail("it is an .npz archive; save one array with numpy.save");
    if (start.rfind(magic, 0) != 0)
        file.fail("it is not a .npy file");
    if (start.size() < 12)
        file.fail(truncated);

    // The version has two bytes, and the dictionary's length two or four.
    const auto* fields = reinterpret_cast<const unsigned char*>(&start[magic.size()]);
    if (fields[0] < 1 || fields[0] > 3)
        file.fail(fmt::format("its .npy version is {}, not 1, 2 or 3", fields[0]));
    const std::size_t first = fields[0] == 1 ? 10 : 12;
    const std::size_t length = fields[0] == 1
                                   ? boost::endian::load_little_u16(fields + 2)
                                   : boost::endian::load_little_u32(fields + 2);
    if (length > longest_dictionary)
        file.fail(damaged);
    const std::string dictionary = file.read_at(first, length);
    if (dictionary.size() < length)
        file.fail(truncated);

    npy_header header;
    header.format = format_of(dictionary, file);
    header.shape = shape_of(dictionary, header.format.bytes(), file);
    header.is_fortran_order =
        value_of(dictionary, "fortran_order", "(True|False)", file) == "True";
    header.bytes = first + length;

    const std::uint64_t needed = header.bytes + header.data().bytes;
    if (file.size() < needed)
        file.fail(fmt::format(
            "it is truncated: its shape needs {} bytes, not {}", needed, *file.size()));
    return header;
}

std::string make_npy_header(const npy_header& header)
{
    const sample_format& format = header.format;
    const std::vector<std::uint64_t>& shape = header.shape;
    const char kind = format.is_complex ? 'c' : static_cast<char>(format.kind);
    const std::string dictionary =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                    format.is_big_endian ? '>' : '<',
                    kind,
                    format.bytes(),
                    header.is_fortran_order ? "True" : "False",
                    fmt::join(shape, ", "),
                    shape.size() == 1 ? "," : "");
    // Version 1.0, and the length of the rest.
    constexpr char length = 118;
    return fmt::format(
        "{}{}{:<{}}\n", magic, std::string{ 1, 0, length, 0 }, dictionary, length - 1);
}

} // namespace gr::gpudsp::io
