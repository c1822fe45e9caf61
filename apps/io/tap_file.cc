// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/tap_file.h"
#include "io/npy/npy.h"
#include <spdlog/fmt/ranges.h>

namespace gr::gpudsp::io {

static recording::uptr open_array(input_file file)
{
    npy_header header = read_npy_header(file);
    const auto& shape = header.shape;
    if (std::count_if(shape.begin(), shape.end(), [](auto n) { return n > 1; }) > 1)
        file.fail("its shape is ({}), but taps are one row or one column",
                  fmt::join(shape, ", "));
    header.format.is_scaled = false;
    return open_raw(std::move(file), header.format, 1, { header.data });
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
        list = read_text_taps(path, columns, warn);
    } else {
        if (!columns.empty())
            refuse("--columns", columns, "be left out, as the taps are not text");
        const auto source = is_array ? open_array(input_file(path, warn))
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
