// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "io/npy/npy.h"
#include "io/raw/raw_recorder.h"
#include <algorithm>

namespace gr::gpudsp::io {
namespace {

//! All of one channel, then all of the next.
class planar_recording final : public recording
{
public:
    //! \p flat reads them as one channel.
    planar_recording(std::unique_ptr<recording> flat, int channels)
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
    const std::unique_ptr<recording> d_flat;
    const std::uint64_t d_frames;
    std::uint64_t d_next = 0;
    std::vector<float> d_values;
};

class npy_recorder final : public raw_recorder
{
public:
    npy_recorder(const recorder_settings& settings, const sample_format& format)
        : raw_recorder(settings.path, settings, format),
          d_axis(settings.history.origin.channels)
    {
        if (!d_file.can_seek())
            d_file.fail("a .npy file needs a disk, not a pipe");
        write_header();
    }

    void finish() override
    {
        d_file.seek(0, SEEK_SET);
        write_header();
        raw_recorder::finish();
    }

private:
    void write_header()
    {
        npy_header header{ d_format, { d_frames } };
        if (d_layout.channels > 1 || d_axis != channel_axis::none)
            header.shape.push_back(d_layout.channels);
        if (d_axis == channel_axis::first) { // The same bytes, seen transposed.
            std::swap(header.shape[0], header.shape[1]);
            header.is_fortran_order = true;
        }
        const std::string text = make_npy_header(header);
        d_file.write(text.data(), text.size());
    }

    const channel_axis d_axis;
};

} // namespace

std::unique_ptr<recording> open_npy(const std::string& path, const warning_sink& warn)
{
    auto file = std::make_unique<input_file>(path);
    const npy_header header = read_npy_header(*file);
    const auto& shape = header.shape;
    if (shape.empty() || shape.size() > 2)
        file->fail(fmt::format("it has {} dimensions, but a recording has 1, or 2 for "
                               "samples and channels",
                               shape.size()));
    if (header.format.width == 8 && header.format.kind != number_kind::floating)
        warn(path +
             ": its 64-bit integers are scaled so that 2^63 is 1; save it as floats "
             "to keep its values");

    const bool is_row = shape.size() == 2 && shape[0] == 1;
    const channel_axis axis = shape.size() == 1 ? channel_axis::none
                              : is_row || shape[1] > max_file_channels
                                  ? channel_axis::first
                                  : channel_axis::last;
    const std::uint64_t channels =
        axis == channel_axis::none ? 1 : shape[axis == channel_axis::last];
    if (channels < 1 || channels > max_file_channels)
        file->fail(fmt::format("its shape is ({}, {}), but one axis must count from 1 to "
                               "{} channels",
                               shape[0],
                               shape[1],
                               max_file_channels));
    if (axis == channel_axis::last && shape[1] > shape[0] && shape[0] > 0)
        warn(fmt::format("{}: it is read as {} samples of {} channels; transpose it if "
                         "its rows are the channels",
                         path,
                         shape[0],
                         shape[1]));

    const bool is_planar =
        channels > 1 && header.is_fortran_order == (axis == channel_axis::last);
    auto opened = open_raw(std::move(file),
                           header.format,
                           is_planar ? 1 : channels,
                           { header.data() },
                           warn);
    if (is_planar)
        opened = std::make_unique<planar_recording>(std::move(opened), channels);
    opened->origin.channels = axis;
    return opened;
}

std::unique_ptr<recorder> make_npy_recorder(const recorder_settings& settings,
                                            const sample_format& format)
{
    require(!format.is_complex || format.kind == number_kind::floating,
            "--out-format",
            format.name(),
            "be cf32 or cf64, as NumPy has no complex integers");
    return std::make_unique<npy_recorder>(settings, format);
}

} // namespace gr::gpudsp::io
