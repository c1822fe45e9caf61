// SPDX-License-Identifier: GPL-3.0-or-later

#include "window_reader.h"

namespace gr::gpudsp::apps {
namespace {

using clock = std::chrono::steady_clock;

// Of one float, roughly.
constexpr std::chrono::duration<double, std::nano> filtering_time{ 20 };

} // namespace

window_reader::window_reader(std::unique_ptr<io::recording> input, const fir_job& job)
    : d_input(std::move(input)),
      d_floats(job.input.frame_floats()),
      d_overlap(job.overlap()),
      d_capacity(job.window_frames()),
      d_decimation(job.decimation),
      d_tail(job.tail()),
      d_first(-static_cast<std::int64_t>(d_overlap - job.start())),
      d_carried((d_overlap - job.start()) * d_floats)
{
}

std::size_t window_reader::read(float* frames, std::size_t maximum)
{
    if (const std::size_t got = d_has_ended ? 0 : d_input->read(frames, maximum);
        got > 0) {
        d_zeros_left = d_tail;
        return got;
    }
    d_has_ended = true;
    const std::size_t zeros = std::min(maximum, d_zeros_left);
    std::fill_n(frames, zeros * d_floats, 0);
    d_zeros_left -= zeros;
    return zeros;
}

window window_reader::next(float* frames)
{
    std::copy(d_carried.begin(), d_carried.end(), frames);
    window cut{ d_first, d_carried.size() / d_floats, 0 };

    const auto extend = [&] {
        const std::size_t got =
            read(frames + cut.frames * d_floats, d_capacity - cut.frames);
        cut.frames += got;
        return got > 0;
    };
    while (cut.frames <= d_overlap && extend()) {
    }

    // Each window refilters its overlap, so wait about that long for more from a pipe.
    const auto deadline = clock::now() + d_overlap * d_floats * filtering_time;
    const auto is_ready = [&] {
        return d_has_ended ||
               d_input->is_ready(std::chrono::duration_cast<std::chrono::milliseconds>(
                   deadline - clock::now()));
    };
    while (cut.frames < d_capacity && is_ready() && extend()) {
    }
    if (cut.frames > d_overlap)
        cut.outputs = divide_up(cut.frames - d_overlap, d_decimation);

    const std::size_t advance = cut.outputs * d_decimation;
    d_carried.assign(frames + advance * d_floats, frames + cut.frames * d_floats);
    d_first += static_cast<std::int64_t>(advance);
    return cut;
}

} // namespace gr::gpudsp::apps
