// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "window_reader.h"

namespace gr::gpudsp::apps {

//! The job's taps on a device, for one channel at a time. Copies share it, and take
//! turns.
struct channel_filter {
    static channel_filter make(const fir_job& job, const std::string& device);

    std::string device;
    //! Filters \p count samples as if zeros came before them.
    std::function<void(const float* in, std::size_t count, float* out)> run;
};

//! One thread's memory, and the steps that take a window to its outputs.
class window_filter
{
public:
    window_filter(const fir_job& job, channel_filter filter);

    std::string device() const { return d_filter.device; }

    //! Where a window is to be read.
    float* input() const { return d_input.get(); }

    //! In one output frame.
    std::size_t output_floats() const { return d_out.frame_floats(); }

    //! Returns the window's output frames, valid until the next call.
    const float* run(const window& cut);

private:
    const float* channel_of(const window& cut, std::size_t channel);
    void shift(std::int64_t first, std::size_t count);

    const channel_filter d_filter;
    const io::stream_layout d_in, d_out;
    const std::size_t d_skipped; //!< The outputs that the overlap gives.
    const double d_shift;
    std::vector<std::complex<float>> d_turns;
    std::shared_ptr<float> d_input, d_channel, d_result;
    std::vector<float> d_output;
};

} // namespace gr::gpudsp::apps
