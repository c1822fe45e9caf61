// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/recorder.h"

namespace gr::gpudsp::io {

//! Samples one after another. Formats that wrap such data derive from it.
class raw_recorder : public recorder
{
public:
    raw_recorder(const std::string& path,
                 const recorder_settings& settings,
                 const sample_format& format)
        : d_file(path, settings.may_replace), d_layout(settings.layout), d_format(format)
    {
    }

    void reserve() override
    {
        d_file.reserve(d_layout.frames.value_or(0) * d_layout.channels *
                       d_format.bytes());
    }

    void write(const float* frames, std::size_t count) override
    {
        const std::size_t numbers = count * d_layout.frame_floats();
        if (d_format.is_native()) {
            d_file.write(
                { reinterpret_cast<const char*>(frames), numbers * sizeof(float) });
        } else {
            d_bytes.resize(numbers * d_format.width);
            clipped += encode(d_format, frames, numbers, d_bytes.data());
            d_file.write(d_bytes);
        }
        d_frames += count;
    }

    void finish() override { d_file.commit(); }

protected:
    staged_file d_file;
    const stream_layout d_layout;
    const sample_format d_format;
    std::uint64_t d_frames = 0;

private:
    std::string d_bytes;
};

} // namespace gr::gpudsp::io
