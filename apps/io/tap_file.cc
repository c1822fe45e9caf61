// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/tap_file.h"
#include "arguments.h"
#include "io/input_file.h"
#include "io/npy/npy.h"
#include <spdlog/fmt/ranges.h>
#include <algorithm>

namespace gr::gpudsp::io {
namespace {

[[noreturn]] void fail(const std::string& path, const std::string& cause)
{
    throw std::runtime_error(path + ": " + cause);
}

void require_within_limit(const std::string& path, std::uint64_t taps)
{
    if (taps > max_taps)
        fail(path, "it goes past the limit of 2^22 taps");
}

void append(tap_list& list, const float* numbers, std::size_t taps)
{
    for (std::size_t i = 0; i < taps; ++i)
        list.taps.emplace_back(list.is_complex ? numbers[2 * i] : numbers[i],
                               list.is_complex ? numbers[2 * i + 1] : 0);
}

tap_list read_array(const std::string& path)
{
    input_file file(path);
    const npy_header header = read_npy_header(file);
    const auto& shape = header.shape;
    if (std::count_if(shape.begin(), shape.end(), [](auto n) { return n > 1; }) > 1)
        file.fail(fmt::format("its shape is ({}), but taps are one row or one column",
                              fmt::join(shape, ", ")));
    require_within_limit(path, header.samples());

    std::vector<char> bytes(header.samples() * header.format.bytes());
    if (file.read(bytes.data(), bytes.size()) < bytes.size())
        file.fail("it is truncated");
    std::vector<float> numbers(header.samples() * header.format.numbers());
    decode(
        header.format, bytes.data(), numbers.size(), numbers.data(), integers::as_stored);
    tap_list list{ {}, header.format.is_complex };
    append(list, numbers.data(), header.samples());
    return list;
}

tap_list read_impulse_response(const std::string& path, const warning_sink& warn)
{
    const auto source = open_recording(path, {}, warn);
    const stream_layout& layout = source->layout;
    if (layout.channels != 1)
        fail(path,
             fmt::format("it has {} channels, but taps are one; save that one alone",
                         layout.channels));

    constexpr std::size_t chunk = 1 << 12;
    std::vector<float> numbers(chunk * layout.frame_floats());
    tap_list list{ {}, layout.is_complex, layout.rate };
    while (const std::size_t got = source->read(numbers.data(), chunk)) {
        append(list, numbers.data(), got);
        require_within_limit(path, list.taps.size());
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
    return is_array ? read_array(path) : read_impulse_response(path, warn);
}

} // namespace

tap_list
read_taps(const std::string& path, const std::string& columns, const warning_sink& warn)
{
    tap_list list = read_any(path, columns, warn);
    if (list.taps.empty())
        fail(path, "it holds no taps");
    require_within_limit(path, list.taps.size());
    for (std::size_t i = 0; i < list.taps.size(); ++i)
        if (!std::isfinite(list.taps[i].real()) || !std::isfinite(list.taps[i].imag()))
            fail(path, fmt::format("tap {}, counted from 0, is not a finite float", i));
    return list;
}

} // namespace gr::gpudsp::io
