// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "command.h"
#include "integers.h"
#include "io/recording.h"
#include "io/tap_file.h"

namespace gr::gpudsp::apps {

//! What gpudsp_fir is to compute, and the sizes that follow from it.
struct fir_job {
    io::stream_layout input;
    io::tap_list filter;
    int decimation = 1;
    double shift = 0;   //!< The frequency that is shifted to zero, in cycles per sample.
    std::string length; //!< The part of the convolution that is kept, as --length.
    std::string device, output_path; //!< As the user gave them.

    //! Whether the samples are complex when they reach the taps.
    bool filters_complex() const { return input.is_complex || shift != 0; }

    std::size_t frame_bytes() const { return input.frame_floats() * sizeof(float); }
    std::size_t past() const { return filter.taps.size() - 1; }
    //! The first sample of the full convolution that is kept.
    std::size_t start() const { return length == "same" ? past() / 2 : 0; }
    //! The zeros that follow the input.
    std::size_t tail() const { return length == "full" ? past() : start(); }

    //! Frames before a window's first output; a multiple of the decimation.
    std::size_t overlap() const
    {
        return round_up(std::max<std::size_t>(past(), decimation - 1), decimation);
    }

    //! Max frames per window: small enough to cache, large relative to the overlap.
    std::size_t window_frames() const
    {
        const std::size_t usual = (2 << 20) / frame_bytes();
        const std::size_t large = (32 << 20) / frame_bytes();
        std::uint64_t fresh = std::max(usual, std::min(7 * overlap(), large));
        if (input.frames)
            fresh = std::min(fresh, *input.frames + tail() + 1);
        return overlap() + fresh;
    }

    io::stream_layout output() const
    {
        io::stream_layout layout = input;
        layout.is_complex = filters_complex() || filter.is_complex;
        layout.rate /= decimation;
        if (input.frames && *input.frames > 0)
            layout.frames = divide_up(*input.frames + tail() - start(), decimation);
        return layout;
    }
};

//! Takes k, M or G after the number, and then Hz. Nothing if the option is not given.
std::optional<double> hertz_from(const command& call, const std::string& name);

//! Throws unless the flags name exactly one filter.
void check_tap_flags(const command& call);

//! The filter that the flags describe, for samples at \p rate (0 if unknown).
io::tap_list taps_from(const command& call, double rate, bool is_complex);

//! Runs a job to its end, or to its first failure, which it throws.
void run_job(const fir_job& job, io::recording::uptr input, io::recorder& output);

//! Each writes a line to standard error, in place of the progress bar.
void note(const std::string& text);
inline void warn(const std::string& text) { note("warning: " + text); }

} // namespace gr::gpudsp::apps
