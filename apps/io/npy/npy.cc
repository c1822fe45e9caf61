// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/npy/npy.h"
#include <boost/endian/conversion.hpp>
#include <boost/regex.hpp>
#include <spdlog/fmt/ranges.h>

namespace gr::gpudsp::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_dictionary = 1 << 20;

sample_format format_of(const std::string& descr, const input_file& file)
{
    if (descr == "[")
        file.fail("it holds a structured array; save one of its fields");
    const std::string type = descr.substr(1);
    if (boost::regex_match(type, boost::regex("f4|f8|c8|c16|[iu][1248]"))) {
        const bool is_complex = type[0] == 'c';
        const auto kind = static_cast<number_kind>(is_complex ? 'f' : type[0]);
        const int width = std::stoi(type.substr(1)) / (is_complex ? 2 : 1);
        return { kind, width, is_complex, descr[0] == '>' };
    }

    const char* content = type == "f2"                       ? "float16"
                          : type == "f16" || type == "c32"   ? "long doubles"
                          : type[0] == 'O'                   ? "Python objects"
                          : type[0] == 'b'                   ? "booleans"
                          : type[0] == 'U' || type[0] == 'S' ? "strings"
                                                             : "an unknown type";
    file.fail("it holds {}; save it as float32 or complex64", content);
}

npy_header parse(const std::string& dictionary, const input_file& file)
{
    const auto value_of = [&](const char* key, const char* pattern) {
        const boost::regex entry(fmt::format(R"(['"]{}['"] *: *{})", key, pattern));
        boost::smatch found;
        if (!boost::regex_search(dictionary, found, entry))
            file.fail("its .npy header is damaged: it has no valid '{}'", key);
        return found.str(1);
    };
    npy_header header{ format_of(value_of("descr", R"(['"]?(\[|[<>|=]\w+))"), file), {} };
    const std::string tuple =
        value_of("shape", R"(\(([\dL, ]*)\))"); // Python 2 wrote "3L".
    header.data.bytes = header.format.bytes();
    std::uint64_t room = INT64_MAX / header.data.bytes;
    const boost::regex digits(R"(\d+)");
    for (auto axis = make_regex_iterator(tuple, digits); axis != decltype(axis)();
         ++axis) {
        const std::uint64_t length = std::strtoull(axis->str().c_str(), nullptr, 10);
        if (length > room)
            file.fail("its .npy header is damaged: the shape is larger than any file");
        room /= std::max<std::uint64_t>(length, 1);
        header.shape.push_back(length);
        header.data.bytes *= length;
    }
    header.is_fortran_order = value_of("fortran_order", "(True|False)") == "True";
    return header;
}

} // namespace

npy_header read_npy_header(const input_file& file)
{
    const std::uint64_t size = file.require_disk();
    const std::string start = file.read_at(0, 12);
    if (start.empty())
        file.fail("it is empty");
    if (start.substr(0, 2) == "PK")
        file.fail("it is an .npz archive; save one array with numpy.save");
    if (start.rfind(magic, 0) != 0)
        file.fail("it is not a .npy file");
    if (start.size() < 12)
        file.fail("it is truncated within its .npy header");

    // The version has two bytes, and the dictionary's length two or four.
    const auto* fields = reinterpret_cast<const unsigned char*>(&start[magic.size()]);
    if (fields[0] < 1 || fields[0] > 3)
        file.fail("its .npy version is {}, not 1, 2 or 3", fields[0]);
    const std::size_t first = fields[0] == 1 ? 10 : 12;
    const std::size_t length = fields[0] == 1
                                   ? boost::endian::load_little_u16(fields + 2)
                                   : boost::endian::load_little_u32(fields + 2);
    if (length > longest_dictionary)
        file.fail("its .npy header is damaged");
    if (size < first + length)
        file.fail("it is truncated within its .npy header");

    npy_header header = parse(file.read_at(first, length), file);
    header.data.first_byte = first + length;
    if (const std::uint64_t needed = first + length + header.data.bytes; size < needed)
        file.fail("it is truncated: its shape needs {} bytes, not {}", needed, size);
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
