// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/channels.h"
#include "detect/detection_message.h"
#include "detect/sidelobes.h"
#include "runtime/message_base.h"
#include <gnuradio/gpudsp/target_extractor.h>
#include <gnuradio/io_signature.h>
#include <algorithm>
#include <atomic>
#include <unordered_map>

namespace gr::gpudsp {
namespace {

using namespace runtime;

// For noise, and for an echo between two cells, which reads up to 6 dB low.
constexpr float margin = 4;
// No ridge of sidelobes is higher than this: they are 13 dB down even without a window.
constexpr float max_ridge = 0.1F;
// Phase noise and distortion may spread this much of an echo to any distance.
constexpr float max_spread = 1e-3F;
// A mover's ridges are slanted, and so may lie this many cells beside its peak.
constexpr int max_drift = 3;
// Transforms in floats leave spurs of up to this much of an echo, anywhere.
constexpr float rounding = 1e-12F;

//! Recognises the peaks of one frame that a stronger echo has caused.
class sidelobe_test
{
public:
    sidelobe_test(const std::vector<detection>& hits, sidelobe_model model)
        : d_model(std::move(model))
    {
        const auto add = [](auto& lines, int line, int period, int cell, float power) {
            for (int step = -max_drift; step <= max_drift; ++step) {
                const bool wraps = period > 0 && step != 0;
                lines[wraps ? (line + step + max_drift * period) % period : line + step]
                    .push_back({ cell, power, std::abs(step) <= 1 });
            }
        };
        for (const detection& hit : hits)
            if (hit.peak) {
                add(d_rows, hit.row, d_model.rows.period, hit.col, hit.power);
                add(d_cols, hit.col, d_model.cols.period, hit.row, hit.power);
                d_strongest =
                    std::max(d_strongest, std::isfinite(hit.power) ? hit.power : 0);
            }
    }

    bool operator()(const detection& peak) const
    {
        return (d_model.rows.period > 0 && peak.power < rounding * d_strongest) ||
               is_caused({ peak.col, peak.power, true },
                         (peak.ridge & 1) != 0,
                         d_rows.at(peak.row),
                         d_model.cols) ||
               is_caused({ peak.row, peak.power, true },
                         (peak.ridge & 2) != 0,
                         d_cols.at(peak.col),
                         d_model.rows);
    }

private:
    struct echo {
        int cell;
        float power;
        bool is_in_line; //!< Its main lobe reaches this row or column.
    };

    static bool is_caused(const echo& peak,
                          bool is_on_ridge,
                          const std::vector<echo>& line,
                          const axis_response& response)
    {
        if (!is_on_ridge && response.levels.empty())
            return false;
        return std::any_of(line.begin(), line.end(), [&](const echo& cause) {
            if (!(cause.power > peak.power))
                return false;
            const int apart = response.distance(cause.cell, peak.cell);
            const int reach = static_cast<int>(response.levels.size());
            const bool is_cut =
                apart < reach && std::max(cause.cell, peak.cell) >= response.end - reach;
            float limit = 0;
            if (cause.is_in_line)
                limit = is_cut && peak.cell >= response.end
                            ? 1
                            : margin * response.level(cause.cell, peak.cell);

            // A ridge shows that the response is worse than its model, if there is one.
            if (is_on_ridge) {
                const float unwindowed =
                    1 / (static_cast<float>(apart) * static_cast<float>(apart));
                const float worst = is_cut ? 1 : std::max(margin * limit, unwindowed);
                limit = std::max({ limit,
                                   max_spread,
                                   cause.is_in_line ? std::min(worst, max_ridge) : 0 });
            }
            return peak.power <= limit * cause.power;
        });
    }

    const sidelobe_model d_model;
    //! The peaks in or near each row, and each column.
    std::unordered_map<int, std::vector<echo>> d_rows, d_cols;
    float d_strongest = 0;
};

class target_extractor_impl final : public message_base<target_extractor>
{
public:
    target_extractor_impl(double min_snr_db,
                          std::vector<exclusion> exclude,
                          bool drop_sidelobes,
                          double spacing)
        : block("gpudsp_target_extractor",
                io_signature::make(0, 0, 0),
                io_signature::make(0, 0, 0)),
          message_base("detections"),
          d_exclude(std::move(exclude)),
          d_drops_sidelobes(drop_sidelobes),
          d_spacing(require_positive("spacing", spacing))
    {
        set_min_snr_db(min_snr_db);
        for (const auto& [top, bottom, left, right] : d_exclude)
            require(top <= bottom && left <= right,
                    "a rectangle of exclude",
                    fmt::format("({}, {}, {}, {})", top, bottom, left, right),
                    "have each low bound at or below its high one");
        message_port_register_out(d_port);
    }

    void set_min_snr_db(double min_snr_db) final
    {
        require(!std::isnan(min_snr_db), "min_snr_db", min_snr_db, "be a number");
        d_min_snr_db = min_snr_db;
    }

    double min_snr_db() const final { return d_min_snr_db; }

private:
    bool is_excluded(double row, double col) const
    {
        return std::any_of(
            d_exclude.begin(), d_exclude.end(), [=](const exclusion& area) {
                return row >= area.row_lo && row <= area.row_hi && col >= area.col_lo &&
                       col <= area.col_hi;
            });
    }

    void receive(const pmt::pmt_t& message) override
    {
        const std::vector<detection> hits = detections_in(message);
        const sidelobe_test is_sidelobe(
            hits, sidelobe_model::from(field(message, "sidelobes")));
        const auto row_axis = axis::from(field(message, "row_axis")),
                   col_axis = axis::from(field(message, "col_axis"));

        const pmt::pmt_t listed = field(message, "channel_values");
        const bool has_angles = pmt::is_c32vector(listed);
        const auto values =
            has_angles ? pmt::c32vector_elements(listed) : std::vector<gr_complex>();
        const int channels =
            hits.empty() ? 0 : static_cast<int>(values.size() / hits.size());

        std::vector<std::int32_t> rows, cols;
        std::vector<float> snrs, angles;
        std::vector<double> row_values, col_values;
        for (const detection& hit : hits) {
            if (!hit.peak || (d_drops_sidelobes && is_sidelobe(hit)))
                continue;
            const float snr_db = 10 * std::log10(hit.power / hit.floor);
            const double along_rows =
                row_axis.value_or(axis{}).at(hit.row + double{ hit.row_frac });
            const double along_cols =
                col_axis.value_or(axis{}).at(hit.col + double{ hit.col_frac });
            if (snr_db < d_min_snr_db || is_excluded(along_rows, along_cols))
                continue;
            rows.push_back(hit.row);
            cols.push_back(hit.col);
            snrs.push_back(snr_db);
            row_values.push_back(along_rows);
            col_values.push_back(along_cols);
            if (has_angles)
                angles.push_back(
                    beam_angle(values.data() + (&hit - hits.data()) * channels,
                               channels,
                               d_spacing));
        }

        pmt::pmt_t targets = pmt::make_dict();
        copy_fields(targets,
                    message,
                    { "frame", "rx_time", "sample_span", "row_axis", "col_axis" });
        set_field(targets, "row", to_pmt(rows));
        set_field(targets, "col", to_pmt(cols));
        set_field(targets, "snr_db", to_pmt(snrs));
        if (row_axis)
            set_field(targets, row_axis->name, to_pmt(row_values));
        if (col_axis)
            set_field(targets, col_axis->name, to_pmt(col_values));
        if (has_angles)
            set_field(targets, "angle_deg", to_pmt(angles));
        message_port_pub(d_port, targets);
    }

    const pmt::pmt_t d_port = pmt::intern("targets");
    const std::vector<exclusion> d_exclude;
    const bool d_drops_sidelobes;
    const double d_spacing;
    std::atomic<double> d_min_snr_db{ 0 };
};

} // namespace

target_extractor::sptr target_extractor::make(double min_snr_db,
                                              const std::vector<exclusion>& exclude,
                                              bool drop_sidelobes,
                                              double spacing)
{
    return gnuradio::make_block_sptr<target_extractor_impl>(
        min_snr_db, exclude, drop_sidelobes, spacing);
}

} // namespace gr::gpudsp
