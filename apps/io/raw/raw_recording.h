// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/input_file.h"
#include "io/recording.h"

namespace gr::gpudsp::io {

//! Interleaved samples: all of a file or a pipe, or some stretches of a file.
class raw_recording final : public recording
{
public:
    struct stretch {
        std::uint64_t first_byte, bytes;
    };

    //! With no \p stretches, from where \p file stands to its end.
    raw_recording(std::unique_ptr<input_file> file,
                  const sample_format& format,
                  int channels,
                  std::vector<stretch> stretches,
                  warning_sink warn);

    std::size_t read(float* frames, std::size_t maximum) override;
    bool is_ready(std::chrono::milliseconds patience) override;
    void seek(std::uint64_t frame) override;

private:
    std::size_t read_bytes(char* to, std::size_t maximum);

    const std::unique_ptr<input_file> d_file;
    const sample_format d_format;
    const std::size_t d_frame_bytes;
    const bool d_reads_all;
    const std::vector<stretch> d_stretches;
    std::size_t d_stretch = 0;    //!< Where reading goes on,
    std::uint64_t d_bytes_in = 0; //!< and how far from its start.
    const warning_sink d_warn;
    bool d_has_begun = false;
    std::vector<char> d_split; //!< The start of a frame whose rest has not come.
    std::vector<char> d_bytes;
};

} // namespace gr::gpudsp::io
