// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "window_reader.h"

namespace gr::gpudsp::apps {

//! The job's taps on a device, for one channel at a time. Threads take turns.
class channel_filter
{
public:
    static std::shared_ptr<channel_filter> make(const fir_job& job,
                                                const std::string& device);
    virtual ~channel_filter() = default;

    virtual std::string device() const = 0;
    //! Filters \p count samples as if zeros came before them.
    virtual void run(const float* in, std::size_t count, float* out) = 0;
};

//! One thread's memory, and the steps that take a window to its outputs.
class window_filter
{
public:
    window_filter(const fir_job& job, std::shared_ptr<channel_filter> filter);

    std::string device() const { return d_filter->device(); }

    //! Where a window is to be read.
    float* input() const { return d_input.get(); }

    //! In one output frame.
    std::size_t output_floats() const { return d_out.frame_floats(); }

    //! Returns the window's output frames, valid until the next call.
    const float* run(const window& cut);

private:
    const float* channel_of(const window& cut, std::size_t channel);
    void shift(std::int64_t first, std::size_t count);

    const std::shared_ptr<channel_filter> d_filter;
    const io::stream_layout d_in, d_out;
    const std::size_t d_skipped; //!< The outputs that the overlap gives.
    const double d_shift;
    std::vector<std::complex<float>> d_turns;
    std::shared_ptr<float> d_input, d_channel, d_result;
    std::vector<float> d_output;
};

} // namespace gr::gpudsp::apps
