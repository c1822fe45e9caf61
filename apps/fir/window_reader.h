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
    window_reader(io::recording::uptr input, const fir_job& job)
        : d_input(std::move(input)), d_job(job)
    {
    }

    //! Fills \p frames, which hold `job.window_frames()`. It has no outputs at the end.
    window next(float* frames)
    {
        using namespace std::chrono;
        const std::size_t overlap = d_job.overlap(), capacity = d_job.window_frames();
        std::copy(d_carried.begin(), d_carried.end(), frames);
        window cut{ d_first, d_carried.size() / d_floats, 0 };
        while (cut.frames <= overlap && extend(cut, frames)) {
        }

        // Each window refilters its overlap, at roughly 20 ns per float, so wait about
        // that long for more from a pipe.
        const auto deadline = steady_clock::now() + nanoseconds(20 * overlap * d_floats);
        const auto is_ready = [&] {
            return d_input->is_ready(
                duration_cast<milliseconds>(deadline - steady_clock::now()));
        };
        while (cut.frames < capacity && (d_has_ended || is_ready()) &&
               extend(cut, frames)) {
        }
        if (cut.frames > overlap)
            cut.outputs = divide_up(cut.frames - overlap, d_job.decimation);

        const std::size_t advance = cut.outputs * d_job.decimation;
        d_carried.assign(frames + advance * d_floats, frames + cut.frames * d_floats);
        d_first += static_cast<std::int64_t>(advance);
        return cut;
    }

private:
    //! Adds the input's next frames, or the zeros after them. False if there are no more.
    bool extend(window& cut, float* frames)
    {
        float* end = frames + cut.frames * d_floats;
        const std::size_t room = d_job.window_frames() - cut.frames;
        const std::size_t got = d_has_ended ? 0 : d_input->read(end, room);
        d_has_ended = got == 0;
        const std::size_t zeros = d_has_ended ? std::min(room, d_zeros_left) : 0;
        std::fill_n(end, zeros * d_floats, 0);
        d_zeros_left = d_has_ended ? d_zeros_left - zeros : d_job.tail();
        cut.frames += got + zeros;
        return got + zeros > 0;
    }

    const io::recording::uptr d_input;
    const fir_job& d_job;
    const std::size_t d_floats = d_job.input.frame_floats();
    std::int64_t d_first = -static_cast<std::int64_t>(d_job.overlap() - d_job.start());
    //! The next window's frames that are read already.
    std::vector<float> d_carried = std::vector<float>(-d_first * d_floats);
    bool d_has_ended = false;
    std::size_t d_zeros_left = 0; //!< None follow an empty input.
};

} // namespace gr::gpudsp::apps
