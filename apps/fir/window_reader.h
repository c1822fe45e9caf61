// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "fir_job.h"

namespace gr::gpudsp::apps {

//! A segment of the input, with all samples that its outputs depend on.
struct window {
    std::int64_t first = 0; //!< The position of its first frame; negative at the start.
    std::size_t frames = 0; //!< The job's overlap included.
    std::size_t outputs = 0;
};

/*!
 * Cuts a recording into overlapping windows, with zeros before and after it.
 *
 * Windows can be filtered in any order and by any thread, and one filter serves all
 * channels, however many there are.
 */
class window_reader
{
public:
    window_reader(std::unique_ptr<io::recording> input, const fir_job& job);

    //! Fills \p frames, which hold `job.window_frames()`. It has no outputs at the end.
    window next(float* frames);

private:
    std::size_t read(float* frames, std::size_t maximum);

    std::unique_ptr<io::recording> d_input;
    const std::size_t d_floats, d_overlap, d_capacity, d_decimation, d_tail;
    std::int64_t d_first;
    std::vector<float> d_carried; //!< The next window's frames that are read already.
    bool d_has_ended = false;
    std::size_t d_zeros_left = 0; //!< None follow an empty input.
};

} // namespace gr::gpudsp::apps
