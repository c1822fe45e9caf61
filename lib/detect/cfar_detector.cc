// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_detector.h"
#include "detect/cfar_factor.h"

namespace gr::gpudsp {

// A list has room for every cell of about a GPU's batch to be a detection.
static constexpr int listed_cells = 1 << 21;

struct cfar_detector::factors {
    factors(dev::device& device, const cfar_factors& solved)
        : noise_scale(solved.noise_scale), full(solved.full), lowest(full)
    {
        if (solved.by_kind.empty())
            return;
        by_kind = { device, solved.by_kind };
        lowest = *std::min_element(solved.by_kind.begin(), solved.by_kind.end());
    }

    double noise_scale, full, lowest;
    dev::array<float> by_kind;
};

static int frames_per_list(const cfar_geometry& geometry)
{
    return std::max(listed_cells / (geometry.rows.size * geometry.cols.size), 1);
}

cfar_detector::cfar_detector(dev::device& device, const cfar_2d_settings& settings)
    : cfar_detector(device,
                    format_of(settings),
                    settings,
                    settings.cols,
                    frames_per_list(cfar_geometry::of(settings)))
{
}

cfar_detector::cfar_detector(dev::device& device,
                             const stream_format& format,
                             const cfar_2d_settings& settings,
                             int widest,
                             int list_frames)
    : operation(device, format),
      d_geometry(cfar_geometry::of(settings)),
      d_widest(widest),
      d_list_frames(list_frames),
      d_factors(
          std::make_unique<factors>(device, cfar_factors(d_geometry, settings.rule))),
      d_engine(GPUDSP_BACKEND(
          device, make_cfar_cpu(d_geometry, widest), make_cfar_cuda(device, d_geometry))),
      d_negatives(device),
      d_rule(settings.rule),
      d_full_factor(d_factors->full / d_factors->noise_scale)
{
}

cfar_detector::~cfar_detector() = default;

stream_format cfar_detector::format_of(const cfar_2d_settings& settings)
{
    const std::size_t row_bytes = sizeof(float) * cfar_geometry::of(settings).cols.size;
    auto format = stream_format::framed(settings.rows, row_bytes, row_bytes);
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
    set_rule({ d_rule.method, pfa, factor, d_rule.rank, d_rule.looks });
}

void cfar_detector::set_looks(int looks)
{
    const std::lock_guard lock(d_rule_mutex);
    set_rule({ d_rule.method, d_rule.pfa, d_rule.factor, d_rule.rank, looks });
}

void cfar_detector::set_rule(const cfar_rule& rule)
{
    const cfar_factors solved(d_geometry, rule);
    d_next.post(std::make_unique<factors>(compute_device(), solved));
    d_rule = rule;
    d_full_factor = solved.full / solved.noise_scale;
}

void cfar_detector::set_listing(bool on)
{
    d_is_listing = on;
    if (on && (!d_list || !d_list->is_empty()))
        d_list = make_hit_list(
            compute_device(), d_list_frames, d_geometry.rows.size, d_widest);
}

void cfar_detector::run(const cfar_job& job, bool continues_row, dev::stream& stream)
{
    if (d_is_listing)
        d_list->run(d_engine, job, continues_row, stream);
    else
        d_engine(job, stream);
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
    job.min_factor = static_cast<float>(d_factors->lowest);
    job.noise_scale = static_cast<float>(d_factors->noise_scale);
    job.measures_peaks = d_measures_peaks;
    job.saw_negative = d_negatives.flag();
    return job;
}

void cfar_detector::enqueue(const chunk& chunk)
{
    cfar_job job = make_job();
    job.in = chunk.input<float>();
    job.frames = static_cast<std::int64_t>(chunk.items) / d_geometry.rows.size;
    job.verdict = chunk.output<float>(0);
    job.threshold = chunk.output<float>(1);
    run(job, false, chunk.stream);
}

} // namespace gr::gpudsp
