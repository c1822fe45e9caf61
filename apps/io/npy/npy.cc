// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/npy/npy.h"
#include "arguments.h"
#include "io/input_file.h"
#include <boost/endian/conversion.hpp>
#include <spdlog/fmt/ranges.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <numeric>

namespace gr::gpudsp::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_dictionary = 1 << 20;
constexpr const char* damaged = "its .npy header is damaged";

bool begins_with(std::string_view text, std::string_view start)
{
    return text.substr(0, start.size()) == start;
}

void skip(std::string_view& text, std::string_view characters)
{
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

//! The rest of a Python dictionary, from the value of \p key on.
std::string_view
value_of(std::string_view dictionary, const std::string& key, const input_file& file)
{
    const std::size_t at =
        std::min(dictionary.find('\'' + key + '\''), dictionary.find('"' + key + '"'));
    if (at == std::string_view::npos)
        file.fail(fmt::format("{}: it has no '{}'", damaged, key));
    dictionary.remove_prefix(at + key.size() + 2);
    skip(dictionary, " :");
    return dictionary;
}

sample_format format_of(std::string_view value, const input_file& file)
{
    if (begins_with(value, "["))
        file.fail("it holds a structured array; save one of its fields");
    const std::size_t end = value.find_first_of("'\"", 1);
    if (end == std::string_view::npos || end < 3 || value.find_first_of("<>|=") != 1)
        file.fail(damaged);
    const std::string_view type = value.substr(2, end - 2);

    const bool is_big_endian = value[1] == '>';
    if (type == "f4" || type == "f8")
        return { number_kind::floating, type[1] - '0', false, is_big_endian };
    if (type == "c8" || type == "c16")
        return { number_kind::floating, type == "c8" ? 4 : 8, true, is_big_endian };
    if (type.size() == 2 && type.find_first_of("1248") == 1) {
        if (type[0] == 'i')
            return { number_kind::signed_integer, type[1] - '0', false, is_big_endian };
        if (type[0] == 'u')
            return { number_kind::unsigned_integer, type[1] - '0', false, is_big_endian };
    }

    const char* content = type == "f2"                       ? "float16"
                          : type == "f16" || type == "c32"   ? "long doubles"
                          : type[0] == 'O'                   ? "Python objects"
                          : type[0] == 'b'                   ? "booleans"
                          : type[0] == 'U' || type[0] == 'S' ? "strings"
                                                             : "an unknown type";
    file.fail(fmt::format("it holds {}; save it as float32 or complex64", content));
}

std::vector<std::uint64_t>
shape_of(std::string_view value, std::uint64_t sample_bytes, const input_file& file)
{
    if (!begins_with(value, "("))
        file.fail(damaged);
    skip(value, "( ");
    std::vector<std::uint64_t> shape;
    std::uint64_t room = std::numeric_limits<std::int64_t>::max() / sample_bytes;
    while (!begins_with(value, ")")) {
        std::uint64_t length = 0;
        const auto [rest, problem] =
            std::from_chars(value.data(), value.data() + value.size(), length);
        if (problem == std::errc::invalid_argument)
            file.fail(damaged);
        if (problem != std::errc() || length > room)
            file.fail(fmt::format("{}: the shape is larger than any file", damaged));
        room /= std::max<std::uint64_t>(length, 1);
        shape.push_back(length);
        value.remove_prefix(static_cast<std::size_t>(rest - value.data()));
        skip(value, "L, "); // Python 2 wrote "3L".
    }
    return shape;
}

void read_whole(input_file& file, void* to, std::size_t bytes)
{
    if (file.read(to, bytes) < bytes)
        file.fail("it is truncated within its .npy header");
}

} // namespace

std::uint64_t npy_header::samples() const
{
    return std::accumulate(
        shape.begin(), shape.end(), std::uint64_t{ 1 }, std::multiplies<>());
}

npy_header read_npy_header(input_file& file)
{
    std::string start(magic.size(), '\0');
    if (file.read(start.data(), start.size()) == 0)
        file.fail("it is empty");
    if (begins_with(start, "PK"))
        file.fail("it is an .npz archive; save one array with numpy.save");
    if (start != magic)
        file.fail("it is not a .npy file");

    std::array<unsigned char, 2> version{};
    read_whole(file, version.data(), version.size());
    if (version[0] < 1 || version[0] > 3)
        file.fail(fmt::format("its .npy version is {}, not 1, 2 or 3", version[0]));

    std::array<unsigned char, 4> length{};
    const std::size_t length_bytes = version[0] == 1 ? 2 : 4;
    read_whole(file, length.data(), length_bytes);
    if (boost::endian::load_little_u32(length.data()) > longest_dictionary)
        file.fail(damaged);
    std::string dictionary(boost::endian::load_little_u32(length.data()), '\0');
    read_whole(file, dictionary.data(), dictionary.size());

    npy_header header;
    header.format = format_of(value_of(dictionary, "descr", file), file);
    header.shape =
        shape_of(value_of(dictionary, "shape", file), header.format.bytes(), file);
    const std::string_view order = value_of(dictionary, "fortran_order", file);
    header.is_fortran_order = begins_with(order, "True");
    if (!header.is_fortran_order && !begins_with(order, "False"))
        file.fail(damaged);
    header.bytes = magic.size() + version.size() + length_bytes + dictionary.size();

    const std::uint64_t needed = header.bytes + header.samples() * header.format.bytes();
    if (file.size() && *file.size() < needed)
        file.fail(fmt::format(
            "it is truncated: its shape needs {} bytes, not {}", needed, *file.size()));
    return header;
}

std::string make_npy_header(const npy_header& header)
{
    const sample_format& format = header.format;
    const std::vector<std::uint64_t>& shape = header.shape;
    const char kind = format.is_complex                            ? 'c'
                      : format.kind == number_kind::floating       ? 'f'
                      : format.kind == number_kind::signed_integer ? 'i'
                                                                   : 'u';
    std::string dictionary =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                    format.is_big_endian ? '>' : '<',
                    kind,
                    format.bytes(),
                    header.is_fortran_order ? "True" : "False",
                    fmt::join(shape, ", "),
                    shape.size() == 1 ? "," : "");

    constexpr std::size_t max_digits = 20, preamble = magic.size() + 4, alignment = 64;
    const std::size_t digits =
        shape.empty()
            ? 0
            : std::to_string(header.is_fortran_order ? shape.back() : shape.front())
                  .size();
    const std::size_t used = preamble + dictionary.size() - digits + max_digits;
    dictionary.resize((used / alignment + 1) * alignment - preamble, ' ');
    dictionary.back() = '\n';

    const std::string version_and_length{ 1,
                                          0,
                                          static_cast<char>(dictionary.size() & 0xff),
                                          static_cast<char>(dictionary.size() >> 8) };
    return std::string(magic) + version_and_length + dictionary;
}

} // namespace gr::gpudsp::io
