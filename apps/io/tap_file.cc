// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/tap_file.h"
#include "arguments.h"
#include "io/npy/npy.h"
#include <spdlog/fmt/ranges.h>
#include <algorithm>

namespace gr::gpudsp::io {
namespace {

[[noreturn]] void fail(const std::string& path, const std::string& cause)
{
    throw std::runtime_error(path + ": " + cause);
}

std::unique_ptr<recording> open_array(const std::string& path, const warning_sink& warn)
{
    auto file = std::make_unique<input_file>(path);
    npy_header header = read_npy_header(*file);
    const auto& shape = header.shape;
    if (std::count_if(shape.begin(), shape.end(), [](auto n) { return n > 1; }) > 1)
        file->fail(fmt::format("its shape is ({}), but taps are one row or one column",
                               fmt::join(shape, ", ")));
    header.format.is_scaled = false;
    return open_raw(std::move(file), header.format, 1, { header.data() }, warn);
}

//! Stops once it has too many.
tap_list read_samples(const std::string& path, recording& source)
{
    const stream_layout& layout = source.layout;
    if (layout.channels != 1)
        fail(path,
             fmt::format("it has {} channels, but taps are one; save that one alone",
                         layout.channels));

    constexpr std::size_t chunk = 1 << 12;
    const std::size_t parts = layout.frame_floats();
    std::vector<float> numbers(chunk * parts);
    tap_list list{ {}, layout.is_complex, layout.rate };
    for (std::size_t got = 1; got > 0 && list.taps.size() <= max_taps;) {
        got = source.read(numbers.data(), chunk);
        for (std::size_t i = 0; i < got * parts; i += parts)
            list.taps.emplace_back(numbers[i], layout.is_complex ? numbers[i + 1] : 0);
    }
    return list;
}

tap_list
read_any(const std::string& path, const std::string& columns, const warning_sink& warn)
{
    const container kind = container_of(path);
    const bool is_array = kind == container::npy || extension_of(path) == ".npz";
    if (!is_array && kind == container::raw && !sample_format::of_path(path))
        return read_text_taps(path, columns, warn);
    require(
        columns.empty(), "--columns", columns, "be left out, as the taps are not text");
    return read_samples(
        path, *(is_array ? open_array(path, warn) : open_recording(path, {}, warn)));
}

} // namespace

tap_list
read_taps(const std::string& path, const std::string& columns, const warning_sink& warn)
{
    tap_list list = read_any(path, columns, warn);
    if (list.taps.empty())
        fail(path, "it holds no taps");
    if (list.taps.size() > max_taps)
        fail(path, "it goes past the limit of 2^22 taps");
    for (std::size_t i = 0; i < list.taps.size(); ++i)
        if (!std::isfinite(list.taps[i].real()) || !std::isfinite(list.taps[i].imag()))
            fail(path, fmt::format("tap {}, counted from 0, is not a finite float", i));
    return list;
}

} // namespace gr::gpudsp::io
