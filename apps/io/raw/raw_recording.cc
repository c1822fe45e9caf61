// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"

namespace gr::gpudsp::io {
namespace {

class raw_recording final : public recording
{
public:
    raw_recording(input_file file,
                  sample_format format,
                  int channels,
                  std::vector<stretch> parts)
        : d_file(std::move(file)),
          d_format(format),
          d_frame_bytes(channels * format.bytes()),
          d_parts(std::move(parts))
    {
        layout = { channels, format.is_complex, 0, {} };
        std::uint64_t bytes = d_parts.empty() ? d_file.size().value_or(0) : 0;
        for (const stretch& part : d_parts)
            bytes += part.bytes;
        if (d_file.size())
            layout.frames = bytes / d_frame_bytes;
    }

    std::size_t read(float* frames, std::size_t maximum) override
    {
        const std::size_t room = maximum * d_frame_bytes;
        if (!d_format.is_native() && d_bytes.size() < room)
            d_bytes.resize(room);
        char* bytes =
            d_format.is_native() ? reinterpret_cast<char*>(frames) : d_bytes.data();

        std::size_t filled = d_split.copy(bytes, room);
        for (std::size_t got = 1; got > 0 && filled < d_frame_bytes; filled += got)
            got = read_bytes(bytes + filled, room - filled);
        const std::size_t count = filled / d_frame_bytes;
        d_split.assign(bytes + count * d_frame_bytes,
                       count > 0 ? filled % d_frame_bytes : 0);
        if (count == 0)
            d_file.warn_of_leftover(filled,
                                    fmt::format("sample of {} bytes", d_frame_bytes));
        else if (!std::exchange(d_has_begun, true) && d_parts.empty())
            check_start({ bytes, filled });
        if (!d_format.is_native())
            decode(d_format, bytes, count * layout.frame_floats(), frames);
        return count;
    }

    bool is_ready(std::chrono::milliseconds patience) override
    {
        return d_file.size() || d_file.has(d_frame_bytes - d_split.size(), patience);
    }

    void seek(std::uint64_t frame) override
    {
        d_split.clear();
        d_part = 0;
        d_bytes_in = frame * d_frame_bytes;
        if (d_parts.empty())
            d_file.seek(d_bytes_in);
    }

private:
    std::size_t read_bytes(char* to, std::size_t maximum)
    {
        if (d_parts.empty())
            return d_file.read_some(to, maximum);
        while (d_part < d_parts.size() && d_bytes_in >= d_parts[d_part].bytes)
            d_bytes_in -= d_parts[d_part++].bytes;
        if (d_part == d_parts.size())
            return 0;

        d_file.seek(d_parts[d_part].first_byte + d_bytes_in);
        const std::uint64_t left = d_parts[d_part].bytes - d_bytes_in;
        const auto got = d_file.read_some(to, std::min<std::uint64_t>(maximum, left));
        if (got == 0)
            d_file.fail("it became shorter while it was read");
        d_bytes_in += got;
        return got;
    }

    void check_start(std::string_view start) const
    {
        const auto kind = header_kind(start);
        if (kind == "File Meta Sink")
            d_file.fail("it comes from a File Meta Sink, whose headers cannot be read "
                        "from a pipe; name the file");
        if (kind)
            d_file.warn("it begins with a header ({}), which is read as samples; give "
                        "raw samples, or a file whose name tells its kind",
                        *kind);
    }

    input_file d_file;
    const sample_format d_format;
    const std::size_t d_frame_bytes;
    const std::vector<stretch> d_parts;
    std::size_t d_part = 0;       //!< Where reading goes on,
    std::uint64_t d_bytes_in = 0; //!< and how far from its start.
    bool d_has_begun = false;
    std::string d_split; //!< The start of a frame whose rest has not come.
    std::vector<char> d_bytes;
};

} // namespace

recording::uptr
open_raw(input_file file, sample_format format, int channels, std::vector<stretch> parts)
{
    return std::make_unique<raw_recording>(
        std::move(file), format, channels, std::move(parts));
}

} // namespace gr::gpudsp::io
