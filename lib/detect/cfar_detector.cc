// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_detector.h"
#include "detect/cfar_factor.h"
#include "device/array.h"
#include <gnuradio/logger.h>

namespace gr::gpudsp {

// A list has room for every cell of about a card's batch to be a detection.
static constexpr int listed_cells = 1 << 21;

struct cfar_detector::factors {
    factors(dev::device& device, const cfar_factors& solved) : full(solved.full)
    {
        if (!solved.by_kind.empty())
            by_kind = { device, solved.by_kind };
    }

    double full;
    dev::array<float> by_kind;
};

cfar_detector::cfar_detector(dev::device& device,
                             const cfar_2d_settings& settings,
                             int stretch)
    : d_device(device),
      d_geometry(cfar_geometry::of(settings)),
      d_is_stream(stretch > 0),
      d_widest(d_is_stream ? stretch : settings.cols),
      d_list_frames(
          d_is_stream ? 1 : std::max(listed_cells / (settings.rows * settings.cols), 1)),
      d_factors(
          std::make_unique<factors>(device, cfar_factors(d_geometry, settings.rule))),
      d_engine(make_cfar_engine(device, d_geometry, d_widest)),
      d_saw_negative(device.allocate_pinned(sizeof(int))),
      d_rule(settings.rule),
      d_full_factor(d_factors->full)
{
    *static_cast<int*>(d_saw_negative.get()) = 0;
}

cfar_detector::~cfar_detector() = default;

runtime::stream_format cfar_detector::format_of(const cfar_2d_settings& settings)
{
    const std::size_t row_bytes = sizeof(float) * settings.cols;
    auto format = runtime::stream_format::frames(settings.rows, row_bytes, row_bytes);
    format.outputs.push_back(row_bytes);
    format.optional_outputs = true;
    return format;
}

cfar_rule cfar_detector::rule() const
{
    const std::lock_guard lock(d_rule_mutex);
    return d_rule;
}

double cfar_detector::full_factor() const
{
    const std::lock_guard lock(d_rule_mutex);
    return d_full_factor;
}

void cfar_detector::set_threshold(double pfa, double factor)
{
    const std::lock_guard lock(d_rule_mutex);
    cfar_rule next = d_rule;
    next.pfa = pfa;
    next.factor = factor;
    const cfar_factors solved(d_geometry, next);
    d_next.post(std::make_unique<factors>(d_device, solved));
    d_rule = next;
    d_full_factor = solved.full;
}

void cfar_detector::warn_if_negative(gr::logger& log)
{
    if (d_has_warned || *static_cast<const int*>(d_saw_negative.get()) == 0)
        return;
    d_has_warned = true;
    log.warn("the input has negative values and looks like dB, but must be linear power");
}

void cfar_detector::set_listing(bool on)
{
    d_is_listing = on;
    if (on && (!d_finder || !d_finder->is_empty()))
        d_finder.emplace(d_device, d_list_frames, d_geometry.rows.size, d_widest);
}

void cfar_detector::run(const cfar_job& job, dev::stream& stream)
{
    if (d_is_listing)
        d_finder->run(*d_engine, job, d_is_stream, stream);
    else
        d_engine->run(job, stream);
}

cfar_job cfar_detector::make_job() const
{
    cfar_job job{};
    job.geometry = d_geometry;
    job.frames = 1;
    job.out_cols = d_geometry.cols.size;
    job.factor = static_cast<float>(d_factors->full);
    job.factors = d_factors->by_kind.data();
    job.col_kinds = d_geometry.cols.kinds();
    job.saw_negative = d_has_warned ? nullptr : static_cast<int*>(d_saw_negative.get());
    return job;
}

void cfar_detector::enqueue(const runtime::piece& piece)
{
    cfar_job job = make_job();
    job.in = static_cast<const float*>(piece.in[0]);
    job.frames = static_cast<std::int64_t>(piece.items) / d_geometry.rows.size;
    job.verdict = static_cast<float*>(piece.out[0]);
    job.threshold = static_cast<float*>(piece.out[1]);
    if (job.frames > 0) {
        run(job, piece.stream);
        return;
    }
    for (float* out : { job.verdict, job.threshold })
        if (out)
            piece.stream.zero(out, piece.items * sizeof(float) * job.out_cols);
}

} // namespace gr::gpudsp
