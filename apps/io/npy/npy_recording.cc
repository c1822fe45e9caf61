// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/npy/npy.h"
#include "io/raw/raw_recorder.h"

namespace gr::gpudsp::io {
namespace {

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
        d_file.check(lseek(d_file.descriptor(), 0, SEEK_SET));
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
        d_file.write(make_npy_header(header));
    }

    const channel_axis d_axis;
};

} // namespace

recording::uptr open_npy(input_file file)
{
    const auto [format, shape, is_fortran_order, data] = read_npy_header(file);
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

recorder::uptr make_npy_recorder(const recorder_settings& settings, sample_format format)
{
    if (format.is_complex && format.kind != number_kind::floating)
        refuse("--out-format",
               format.name(),
               "be cf32 or cf64, as NumPy has no complex integers");
    return std::make_unique<npy_recorder>(settings, format);
}

} // namespace gr::gpudsp::io
