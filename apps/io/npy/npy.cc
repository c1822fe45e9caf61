// SPDX-License-Identifier: GPL-3.0-or-later

// NumPy's .npy files.

#include "io/containers.h"
#include <boost/endian/conversion.hpp>
#include <boost/regex.hpp>
#include <spdlog/fmt/ranges.h>

namespace gr::gpudsp::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_dictionary = 1 << 20;

struct npy_header {
    sample_format format;
    std::vector<std::uint64_t> shape;
    bool is_fortran_order; //!< The first index runs fastest.
    stretch data;          //!< Its size fits 63 bits.
};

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

//! Where the header's Python dictionary lies. The array follows it.
stretch find_dictionary(const input_file& file)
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
    const std::uint32_t length = boost::endian::load_little_u32(fields + 2);
    const stretch found =
        fields[0] == 1 ? stretch{ 10, length & 0xffff } : stretch{ 12, length };
    if (found.bytes > longest_dictionary)
        file.fail("its .npy header is damaged");
    if (size < found.first_byte + found.bytes)
        file.fail("it is truncated within its .npy header");
    return found;
}

//! Refuses what is not a whole array of numbers.
npy_header read_header(const input_file& file)
{
    const auto [first, length] = find_dictionary(file);
    const std::string dictionary = file.read_at(first, length);
    const auto value_of = [&](const char* key, const char* pattern) {
        const boost::regex entry(fmt::format(R"(['"]{}['"] *: *{})", key, pattern));
        boost::smatch found;
        if (!boost::regex_search(dictionary, found, entry))
            file.fail("its .npy header is damaged: it has no valid '{}'", key);
        return found.str(1);
    };
    const auto format = format_of(value_of("descr", R"(['"]?(\[|[<>|=]\w+))"), file);
    const auto tuple = value_of("shape", R"(\(([\dL, ]*)\))"); // Python 2 wrote "3L".
    std::vector<std::uint64_t> shape;
    std::uint64_t bytes = format.bytes(), room = INT64_MAX / bytes;
    const boost::regex digits(R"(\d+)");
    auto axis = make_regex_iterator(tuple, digits);
    for (; axis != boost::sregex_iterator(); ++axis) {
        shape.push_back(std::strtoull(axis->str().c_str(), nullptr, 10));
        if (shape.back() > room)
            file.fail("its .npy header is damaged: the shape is larger than any file");
        room /= std::max<std::uint64_t>(shape.back(), 1);
        bytes *= shape.back();
    }
    const bool is_fortran_order = value_of("fortran_order", "(True|False)") == "True";
    const std::uint64_t size = file.require_disk(), needed = first + length + bytes;
    if (size < needed)
        file.fail("it is truncated: its shape needs {} bytes, not {}", needed, size);
    return { format, shape, is_fortran_order, { first + length, bytes } };
}

//! All of one channel, then all of the next.
class planar_recording final : public recording
{
public:
    //! \p flat reads them as one channel.
    planar_recording(recording::uptr flat, int channels)
        : d_flat(std::move(flat)), d_frames(*d_flat->layout.frames / channels)
    {
        layout = { channels, d_flat->layout.is_complex, 0, d_frames };
    }

    std::size_t read(float* frames, std::size_t maximum) override
    {
        const std::size_t count = std::min<std::uint64_t>(maximum, d_frames - d_next);
        const std::size_t parts = d_flat->layout.frame_floats();
        d_values.resize(count * parts);
        for (int channel = 0; channel < layout.channels; ++channel) {
            d_flat->seek(channel * d_frames + d_next);
            for (std::size_t done = 0; done < count;)
                done += d_flat->read(&d_values[done * parts], count - done);
            for (std::size_t i = 0; i < count; ++i)
                std::copy_n(&d_values[i * parts],
                            parts,
                            frames + i * layout.frame_floats() + channel * parts);
        }
        d_next += count;
        return count;
    }

    void seek(std::uint64_t frame) override { d_next = frame; }

private:
    const recording::uptr d_flat;
    const std::uint64_t d_frames;
    std::uint64_t d_next = 0;
    std::vector<float> d_values;
};

} // namespace

recording::uptr open_npy(input_file file)
{
    const auto [format, shape, is_fortran_order, data] = read_header(file);
    if (shape.empty() || shape.size() > 2)
        file.fail(
            "it has {} dimensions, but a recording has 1, or 2 for samples and channels",
            shape.size());
    if (format.width == 8 && format.kind != number_kind::floating)
        file.warn("its 64-bit integers are scaled so that 2^63 is 1; save it as floats "
                  "to keep its values");

    const std::uint64_t rows = shape[0], columns = shape.size() == 2 ? shape[1] : 1;
    const bool is_transposed =
        shape.size() == 2 && (rows == 1 || columns > max_file_channels);
    const std::uint64_t channels = is_transposed ? rows : columns;
    if (channels < 1 || channels > max_file_channels)
        file.fail("its shape is ({}, {}), but one axis must count from 1 to {} channels",
                  rows,
                  columns,
                  max_file_channels);
    if (!is_transposed && columns > rows && rows > 0)
        file.warn("it is read as {} samples of {} channels; transpose it if its rows are "
                  "the channels",
                  rows,
                  columns);

    const bool is_planar = channels > 1 && is_fortran_order != is_transposed;
    auto opened = open_raw(std::move(file), format, is_planar ? 1 : channels, { data });
    if (is_planar)
        opened = std::make_unique<planar_recording>(std::move(opened), channels);
    if (shape.size() == 2)
        opened->origin.channels =
            is_transposed ? channel_axis::first : channel_axis::last;
    return opened;
}

recording::uptr open_npy_taps(input_file file)
{
    auto [format, shape, is_fortran_order, data] = read_header(file);
    if (std::count_if(shape.begin(), shape.end(), [](auto n) { return n > 1; }) > 1)
        file.fail("its shape is ({}), but taps are one row or one column",
                  fmt::join(shape, ", "));
    format.is_scaled = false;
    return open_raw(std::move(file), format, 1, { data });
}

std::string make_npy_header(sample_format format,
                            std::uint64_t frames,
                            int channels,
                            channel_axis axis)
{
    std::string order = "False", shape = fmt::format("{}, {}", frames, channels);
    if (axis == channel_axis::first) { // The same bytes, seen transposed.
        order = "True";
        shape = fmt::format("{}, {}", channels, frames);
    } else if (axis == channel_axis::none && channels == 1) {
        shape = fmt::format("{},", frames);
    }
    const char kind = format.is_complex ? 'c' : static_cast<char>(format.kind);
    constexpr auto text = "{{'descr': '<{}{}', 'fortran_order': {}, 'shape': ({}), }}";
    const std::string dictionary = fmt::format(text, kind, format.bytes(), order, shape);
    // Version 1.0, and the length of the rest.
    return fmt::format("{}{}{:<117}\n", magic, std::string{ 1, 0, 118, 0 }, dictionary);
}

} // namespace gr::gpudsp::io
