// SPDX-License-Identifier: GPL-3.0-or-later

#include "window_reader.h"

namespace gr::gpudsp::apps {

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

std::size_t window_reader::read(float* frames, std::size_t most)
{
    if (!d_zeros_left) {
        if (const std::size_t got = d_input->read(frames, most); got > 0) {
            d_has_begun = true;
            return got;
        }
        d_zeros_left = d_has_begun ? d_tail : 0;
    }
    const std::size_t zeros = std::min(most, *d_zeros_left);
    std::fill_n(frames, zeros * d_floats, 0);
    *d_zeros_left -= zeros;
    return zeros;
}

window window_reader::next(float* frames)
{
    std::copy(d_carried.begin(), d_carried.end(), frames);
    window cut{ d_first, d_carried.size() / d_floats, 0 };

    // A file fills the window. A pipe is waited on only until there is an output.
    const std::size_t enough = d_input->layout.frames ? d_capacity : d_overlap + 1;
    while (cut.frames < enough) {
        const std::size_t got =
            read(frames + cut.frames * d_floats, d_capacity - cut.frames);
        if (got == 0)
            break;
        cut.frames += got;
    }
    if (cut.frames > d_overlap)
        cut.outputs = divide_up(cut.frames - d_overlap, d_decimation);

    const std::size_t advance = cut.outputs * d_decimation;
    d_carried.assign(frames + advance * d_floats, frames + cut.frames * d_floats);
    d_first += static_cast<std::int64_t>(advance);
    return cut;
}

} // namespace gr::gpudsp::apps
