// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_stream.h"
#include "arguments.h"
#include "detect/cfar_factor.h"

namespace gr::gpudsp {

static int segment_on(const dev::device& device)
{
    return device.is_host() ? 1 << 16 : 1 << 20;
}

cfar_stream::cfar_stream(dev::device& device, const cfar_2d_settings& settings)
    : cfar_detector(device, format_of(settings), settings, segment_on(device), 1),
      d_reach(settings.col_span.train + settings.col_span.guard),
      d_segment(segment_on(device)),
      d_rows{ dev::array<float>(device, 2 * d_reach + 1 + d_segment),
              dev::array<float>(device, 2 * d_reach + 1 + d_segment) }
{
}

cfar_2d_settings cfar_stream::settings_of(int train, int guard, const cfar_rule& rule)
{
    require_range("train", train, 1, max_cfar_cells_per_side);
    require_range("guard", guard, 0, max_cfar_cells_per_side);
    return { 1, 2 * (train + guard) + 1, {}, { train, guard }, cfar_window::cross, rule };
}

stream_format cfar_stream::format_of(const cfar_2d_settings& settings)
{
    stream_format format;
    format.inputs = { sizeof(float) };
    format.outputs = { sizeof(float), sizeof(float) };
    format.optional_outputs = true;
    format.efficient_items = std::size_t{ 4 } * settings.cols;
    return format;
}

void cfar_stream::enqueue(const chunk& chunk)
{
    for (std::size_t done = 0; done < chunk.items; done += d_segment) {
        const auto out = [&](int port) {
            return chunk.out[port] ? chunk.output<float>(port) + done : nullptr;
        };
        judge(chunk.stream,
              chunk.input<float>() + done,
              static_cast<int>(std::min<std::size_t>(d_segment, chunk.items - done)),
              out(0),
              out(1));
    }
}

void cfar_stream::judge_tail()
{
    cfar_job job = make_job();
    job.geometry.cols.size = d_kept;
    job.in = d_rows[0].data();
    job.out_cols = std::min(d_kept, d_reach);
    job.first_col = d_kept - job.out_cols;
    if (job.out_cols == 0)
        return;

    // In a stream shorter than a window, windows shrink on both sides at once.
    dev::array<float> factors;
    if (job.factors && d_kept < 2 * d_reach + 1) {
        cfar_rule solved_rule = rule();
        solved_rule.factor = 0;
        factors = { compute_device(), cfar_factors(job.geometry, solved_rule).by_kind };
        job.factors = factors.data();
    }
    const auto stream = compute_device().make_stream();
    run(job, true, *stream);
    stream->synchronize();
    d_kept = 0;
}

void cfar_stream::judge(
    dev::stream& stream, const float* in, int count, float* verdict, float* threshold)
{
    float* row = d_rows[0].data();
    stream.copy(row + d_kept, in, sizeof(float) * count);
    const int size = d_kept + count;

    // The row's left edge is within reach only where it is the start of the stream.
    const int blanks = std::clamp(d_reach - d_kept, 0, count);
    cfar_job job = make_job();
    job.geometry.cols.size = size;
    job.in = row;
    job.first_col = d_kept + blanks - d_reach;
    job.out_cols = count - blanks;
    job.verdict = verdict ? verdict + blanks : nullptr;
    job.threshold = threshold ? threshold + blanks : nullptr;
    for (float* out : { verdict, threshold })
        if (out && blanks > 0)
            stream.zero(out, sizeof(float) * blanks);
    if (job.out_cols > 0)
        run(job, true, stream);

    d_kept = std::min(size, 2 * d_reach + 1);
    stream.copy(d_rows[1].data(), row + size - d_kept, sizeof(float) * d_kept);
    std::swap(d_rows[0], d_rows[1]);
}

} // namespace gr::gpudsp
