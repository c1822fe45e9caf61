// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "io/containers.h"
#include <algorithm>
#include <utility>

namespace gr::gpudsp::io {
namespace {

class raw_recording final : public recording
{
public:
    raw_recording(std::unique_ptr<input_file> file,
                  const sample_format& format,
                  int channels,
                  std::vector<stretch> stretches,
                  warning_sink warn)
        : d_file(std::move(file)),
          d_format(format),
          d_frame_bytes(channels * format.bytes()),
          d_stretches(std::move(stretches)),
          d_warn(std::move(warn))
    {
        layout = { channels, format.is_complex, 0, {} };
        std::uint64_t bytes = d_stretches.empty() ? d_file->size().value_or(0) : 0;
        for (const stretch& each : d_stretches)
            bytes += each.bytes;
        if (d_file->size())
            layout.frames = bytes / d_frame_bytes;
    }

    std::size_t read(float* frames, std::size_t maximum) override
    {
        const std::size_t room = maximum * d_frame_bytes;
        if (!d_format.is_native() && d_bytes.size() < room)
            d_bytes.resize(room);
        char* bytes =
            d_format.is_native() ? reinterpret_cast<char*>(frames) : d_bytes.data();

        std::size_t filled = std::copy(d_split.begin(), d_split.end(), bytes) - bytes;
        while (filled < d_frame_bytes) {
            const std::size_t got = read_bytes(bytes + filled, room - filled);
            if (got == 0) {
                if (filled > 0)
                    d_warn(leftover_warning(
                        d_file->name(),
                        filled,
                        fmt::format("sample of {} bytes", d_frame_bytes)));
                d_split.clear();
                return 0;
            }
            filled += got;
        }

        if (!std::exchange(d_has_begun, true) && d_stretches.empty())
            check_start({ bytes, filled });

        const std::size_t count = filled / d_frame_bytes;
        d_split.assign(bytes + count * d_frame_bytes, bytes + filled);
        if (!d_format.is_native())
            decode(d_format, bytes, count * layout.frame_floats(), frames);
        return count;
    }

    bool is_ready(std::chrono::milliseconds patience) override
    {
        return d_file->size() || d_file->has(d_frame_bytes - d_split.size(), patience);
    }

    void seek(std::uint64_t frame) override
    {
        d_split.clear();
        d_stretch = 0;
        d_bytes_in = frame * d_frame_bytes;
        if (d_stretches.empty())
            d_file->seek(d_bytes_in);
    }

private:
    std::size_t read_bytes(char* to, std::size_t maximum)
    {
        if (d_stretches.empty())
            return d_file->read_some(to, maximum);
        while (d_stretch < d_stretches.size() &&
               d_bytes_in >= d_stretches[d_stretch].bytes)
            d_bytes_in -= d_stretches[d_stretch++].bytes;
        if (d_stretch == d_stretches.size())
            return 0;

        const stretch& next = d_stretches[d_stretch];
        d_file->seek(next.first_byte + d_bytes_in);
        const std::size_t got = d_file->read_some(
            to, std::min<std::uint64_t>(maximum, next.bytes - d_bytes_in));
        if (got == 0)
            d_file->fail("it became shorter while it was read");
        d_bytes_in += got;
        return got;
    }

    void check_start(std::string_view start) const
    {
        if (is_meta_header(start))
            d_file->fail("it comes from a File Meta Sink, whose headers cannot be read "
                         "from a pipe; name the file");
        if (const auto kind = header_kind(start))
            d_warn(fmt::format(
                "{}: it begins with a header ({}), which is read as samples; give "
                "raw samples, or a file whose name tells its kind",
                d_file->name(),
                *kind));
    }

    const std::unique_ptr<input_file> d_file;
    const sample_format d_format;
    const std::size_t d_frame_bytes;
    const std::vector<stretch> d_stretches;
    std::size_t d_stretch = 0;    //!< Where reading goes on,
    std::uint64_t d_bytes_in = 0; //!< and how far from its start.
    const warning_sink d_warn;
    bool d_has_begun = false;
    std::vector<char> d_split; //!< The start of a frame whose rest has not come.
    std::vector<char> d_bytes;
};

} // namespace

std::unique_ptr<recording> open_raw(std::unique_ptr<input_file> file,
                                    const sample_format& format,
                                    int channels,
                                    const std::vector<stretch>& stretches,
                                    const warning_sink& warn)
{
    return std::make_unique<raw_recording>(
        std::move(file), format, channels, stretches, warn);
}

} // namespace gr::gpudsp::io
