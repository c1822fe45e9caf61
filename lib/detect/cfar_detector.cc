// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_detector.h"
#include "arguments.h"
#include "detect/cfar_geometry.h"

namespace gr::gpudsp {
namespace {

constexpr int max_window_cells = 1 << 24;

cfar_axis
axis_of(const cfar_span& span, int size, const char* name, bool other_axis_trains)
{
    require_range("train", span.train, 0, max_cfar_cells_per_side);
    require_range("guard", span.guard, 0, max_cfar_cells_per_side);
    // An axis of one cell has no neighbours. Clamping would count that cell many times.
    const cfar_axis axis{ size == 1 && other_axis_trains ? cfar_span{} : span, size };
    require(axis.edge != cfar_edge::wrap || 2 * axis.reach() + 1 <= size,
            "the window's length, 2 (train + guard) + 1,",
            2 * axis.reach() + 1,
            fmt::format("not exceed {} ({}) when edge is \"wrap\"", name, size));
    return axis;
}

} // namespace

cfar_geometry cfar_geometry::of(const cfar_2d_settings& settings)
{
    require_frame("rows", settings.rows, "cols", settings.cols);
    const auto& [rows, cols, row_span, col_span, window, rule] = settings;
    cfar_geometry result{ axis_of(row_span, rows, "rows", cols > 1 && col_span.train > 0),
                          axis_of(col_span, cols, "cols", rows > 1 && row_span.train > 0),
                          window,
                          rule.method,
                          0 };
    require_range("the area of the rectangle that train and guard span",
                  std::int64_t{ result.rows.full().all() } * result.cols.full().all(),
                  1,
                  max_window_cells);

    const int cells = result.full_counts().total();
    require(cells > 0, "train", 0, "be at least 1 along some axis");
    const int rank = require_range("rank", settings.rule.rank, 0, cells);
    result.rank = rank > 0 ? rank : divide_up(3 * cells, 4);
    if (result.method == cfar_method::median) {
        result.method = cfar_method::os;
        result.rank = divide_up(cells, 2);
    }
    return result;
}

// A list has room for every cell of about a GPU's batch to be a detection.
static constexpr int listed_cells = 1 << 21;

cfar_detector::cfar_detector(dev::device& device,
                             const cfar_2d_settings& settings,
                             int segment)
    : operation(device, format_of(settings)),
      d_geometry(cfar_geometry::of(settings)),
      d_segment(segment),
      d_widest(segment > 0 ? segment : settings.cols),
      d_list_frames(
          segment > 0 ? 1 : std::max(listed_cells / (settings.rows * settings.cols), 1)),
      d_engine(GPUDSP_BACKEND(device,
                              make_cfar_cpu(d_geometry, d_widest),
                              make_cfar_cuda(device, d_geometry))),
      d_negatives(device)
{
    set_rule(settings.rule);
    refresh();
}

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
    d_factors.post(compute_device(), solved);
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

void cfar_detector::run(const cfar_job& job, dev::stream& stream)
{
    if (d_is_listing)
        d_list->run(d_engine, job, d_segment > 0, stream);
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
    job.factors = d_factors->by_kind.empty() ? nullptr : d_factors->on_device.data();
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
    run(job, chunk.stream);
}

} // namespace gr::gpudsp
