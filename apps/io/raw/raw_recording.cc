// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/raw/raw_recording.h"
#include "arguments.h"
#include "io/foreign_files.h"
#include <algorithm>
#include <utility>

namespace gr::gpudsp::io {

raw_recording::raw_recording(std::unique_ptr<input_file> file,
                             const sample_format& format,
                             int channels,
                             std::vector<stretch> stretches,
                             warning_sink warn)
    : d_file(std::move(file)),
      d_format(format),
      d_frame_bytes(channels * format.bytes()),
      d_reads_all(stretches.empty()),
      d_stretches(std::move(stretches)),
      d_warn(std::move(warn))
{
    layout.channels = channels;
    layout.is_complex = format.is_complex;
    std::optional<std::uint64_t> bytes = d_reads_all ? d_file->size() : 0;
    for (const stretch& each : d_stretches)
        bytes = bytes.value_or(0) + each.bytes;
    if (bytes)
        layout.frames = *bytes / d_frame_bytes;
}

std::size_t raw_recording::read_bytes(char* to, std::size_t maximum)
{
    if (d_reads_all)
        return d_file->read_some(to, maximum);
    while (d_stretch < d_stretches.size() && d_bytes_in >= d_stretches[d_stretch].bytes)
        d_bytes_in -= d_stretches[d_stretch++].bytes;
    if (d_stretch == d_stretches.size())
        return 0;

    const stretch& next = d_stretches[d_stretch];
    d_file->seek(next.first_byte + d_bytes_in);
    const std::size_t got =
        d_file->read_some(to, std::min<std::uint64_t>(maximum, next.bytes - d_bytes_in));
    if (got == 0)
        d_file->fail("it became shorter while it was read");
    d_bytes_in += got;
    return got;
}

bool raw_recording::is_ready(std::chrono::milliseconds patience)
{
    return d_file->size() || d_file->has(d_frame_bytes - d_split.size(), patience);
}

void raw_recording::seek(std::uint64_t frame)
{
    d_split.clear();
    d_stretch = 0;
    d_bytes_in = frame * d_frame_bytes;
    if (d_reads_all)
        d_file->seek(d_bytes_in);
}

std::size_t raw_recording::read(float* frames, std::size_t maximum)
{
    const std::size_t room = maximum * d_frame_bytes;
    if (!d_format.is_native() && d_bytes.size() < room)
        d_bytes.resize(room);
    char* bytes = d_format.is_native() ? reinterpret_cast<char*>(frames) : d_bytes.data();

    std::size_t filled = std::copy(d_split.begin(), d_split.end(), bytes) - bytes;
    while (filled < d_frame_bytes) {
        const std::size_t got = read_bytes(bytes + filled, room - filled);
        if (got == 0) {
            if (filled > 0)
                d_warn(
                    leftover_warning(d_file->name(),
                                     filled,
                                     fmt::format("sample of {} bytes", d_frame_bytes)));
            d_split.clear();
            return 0;
        }
        filled += got;
    }

    if (!std::exchange(d_has_begun, true) && d_reads_all) {
        if (is_meta_header({ bytes, filled }))
            d_file->fail("it comes from a File Meta Sink, whose headers cannot be read "
                         "from a pipe; name the file");
        if (const auto kind = header_kind({ bytes, filled }))
            d_warn(fmt::format(
                "{}: it begins with a header ({}), which is read as samples; give "
                "raw samples, or a file whose name tells its kind",
                d_file->name(),
                *kind));
    }

    const std::size_t count = filled / d_frame_bytes;
    d_split.assign(bytes + count * d_frame_bytes, bytes + filled);
    if (!d_format.is_native())
        decode(d_format, bytes, count * layout.frame_floats(), frames);
    return count;
}

} // namespace gr::gpudsp::io
