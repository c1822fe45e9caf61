// SPDX-License-Identifier: GPL-3.0-or-later

#include "search.h"
#include "arguments.h"
#include "log/staged_file.h"
#include <gnuradio/gpudsp/kernel/cfar_2d.h>
#include <algorithm>
#include <utility>

namespace gr::gpudsp::apps {
namespace {

constexpr std::size_t batch_cells = 1 << 22;

cfar_2d_settings fitted(cfar_2d_settings settings, const io::matrix_shape& shape)
{
    settings.rows = static_cast<int>(shape.rows);
    settings.cols = static_cast<int>(shape.cols);
    // Along an axis of one cell, clamp would train a cell on itself, and wrap be refused.
    if (shape.rows == 1)
        settings.row_span = {};
    else if (shape.cols == 1)
        settings.col_span = {};
    return settings;
}

//! Refuses a window that lies across a single row or column, and warns of one that misses
//! the frame.
void check_reach(const cfar_2d_settings& asked,
                 const cfar_2d_settings& settings,
                 const io::warning_sink& warn)
{
    const auto is_untrained = [](const cfar_2d_settings& each) {
        return each.row_span.train == 0 && each.col_span.train == 0;
    };
    if (is_untrained(settings) && !is_untrained(asked))
        throw std::invalid_argument(
            fmt::format("the input is {}x{}, and --train has no cells along its length",
                        settings.rows,
                        settings.cols));

    const auto misses = [](const cfar_span& span, int size) {
        return span.train == 0 ||
               (span.edge == cfar_edge::shrink && span.guard >= size - 1);
    };
    if (!is_untrained(settings) && misses(settings.row_span, settings.rows) &&
        misses(settings.col_span, settings.cols))
        warn(fmt::format("--guard covers the whole {}x{} frame, so no cell has training "
                         "cells and nothing can be found",
                         settings.rows,
                         settings.cols));
}

//! Roughly, for one core.
double cpu_seconds(const cfar_2d_settings& settings, std::uint64_t frames)
{
    const auto side = [](const cfar_span& span) {
        return 2.0 * (span.train + span.guard) + 1;
    };
    const double window = settings.window == cfar_window::box
                              ? side(settings.row_span) * side(settings.col_span)
                              : 2.0 * (settings.row_span.train + settings.col_span.train);
    const double nanoseconds = settings.rule.method == cfar_method::os ? 15 + window : 15;
    return 1e-9 * nanoseconds * settings.rows * settings.cols *
           static_cast<double>(frames);
}

//! Makes cells linear, and tells once of those that spoil the search.
class power_check
{
public:
    power_check(bool is_db, io::warning_sink warn)
        : d_is_db(is_db), d_warn(std::move(warn))
    {
    }

    void operator()(float* cells, std::size_t count)
    {
        if (d_is_db)
            std::transform(cells, cells + count, cells, [](double db) {
                return static_cast<float>(std::exp(db * (M_LN10 / 10)));
            });
        const auto has = [&](auto test) {
            return std::any_of(cells, cells + count, test);
        };
        if (!d_saw_negative && has([](float cell) { return cell < 0; })) {
            d_saw_negative = true;
            d_warn("the input has negative values, but must be power; if it is in dB, "
                   "add --db");
        }
        if (!d_saw_unusable && has([](float cell) { return !std::isfinite(cell); })) {
            d_saw_unusable = true;
            d_warn(std::string("some powers are NaN or infinite, and hide targets in the "
                               "windows that hold them") +
                   (d_is_db ? "; is the input really in dB?" : ""));
        }
    }

private:
    const bool d_is_db;
    const io::warning_sink d_warn;
    bool d_saw_negative = false, d_saw_unusable = false;
};

//! An infinite cell among infinite ones has none: a NaN, without the sign that it may
//! carry.
double snr_db(const detection& hit)
{
    const double db = 10 * std::log10(static_cast<double>(hit.power) / hit.noise);
    return std::isnan(db) ? std::abs(db) : db;
}

std::string csv_of(std::vector<detection> hits, std::int64_t first_frame)
{
    std::stable_sort(hits.begin(), hits.end(), [](const auto& a, const auto& b) {
        return a.frame < b.frame;
    });
    std::string text;
    for (const detection& hit : hits)
        fmt::format_to(std::back_inserter(text),
                       "{},{},{},{},{},{:.3f}\n",
                       first_frame + hit.frame,
                       hit.row,
                       hit.col,
                       hit.power,
                       hit.noise,
                       snr_db(hit));
    return text;
}

} // namespace

void search(const cfar_options& options, const io::warning_sink& warn)
{
    const auto file = io::open_matrix(options.path, options.hints, warn);
    if (options.is_db && file->is_complex)
        throw std::invalid_argument("--db is for real input, and " + options.path +
                                    " is complex");
    const cfar_2d_settings settings = fitted(options.settings, file->shape);
    check_reach(options.settings, settings, warn);
    const bool is_cpu_sooner = options.is_device_open && file->frames &&
                               cpu_seconds(settings, *file->frames) < gpu_start_seconds;
    kernel::cfar_2d detector(settings, is_cpu_sooner ? "cpu" : options.device);

    const std::size_t frame_cells = file->shape.cells();
    const std::size_t batch = std::clamp<std::uint64_t>(
        batch_cells / frame_cells, 1, file->frames.value_or(batch_cells));
    std::vector<float> cells(batch * frame_cells);
    power_check make_power(options.is_db, warn);

    std::size_t count = file->read(cells.data(), batch);
    if (count == 0)
        throw std::runtime_error("the input ended before its first whole frame");
    io::staged_file::handle_signals();
    io::staged_file output("-", false);
    const auto print = [&](std::string_view text) {
        output.write(text.data(), text.size());
    };
    print("frame,row,col,power,noise,snr_db\n");
    for (std::int64_t first = 0; count > 0; count = file->read(cells.data(), batch)) {
        make_power(cells.data(), count * frame_cells);
        print(csv_of(detector.find(cells.data(), count, options.peaks_only), first));
        first += static_cast<std::int64_t>(count);
    }
}

} // namespace gr::gpudsp::apps
