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

namespace gr::gpudsp {
namespace {

using namespace runtime;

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
        for (const exclusion& area : d_exclude)
            require(area.row_lo <= area.row_hi && area.col_lo <= area.col_hi,
                    "a rectangle of exclude",
                    fmt::format("({}, {}, {}, {})",
                                area.row_lo,
                                area.row_hi,
                                area.col_lo,
                                area.col_hi),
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
        for (const char* key :
             { "frame", "rx_time", "sample_span", "row_axis", "col_axis" })
            if (!pmt::is_null(field(message, key)))
                set_field(targets, key, field(message, key));
        set_field(targets, "row", pmt::init_s32vector(rows.size(), rows));
        set_field(targets, "col", pmt::init_s32vector(rows.size(), cols));
        set_field(targets, "snr_db", pmt::init_f32vector(rows.size(), snrs));
        if (row_axis)
            set_field(
                targets, row_axis->name, pmt::init_f64vector(rows.size(), row_values));
        if (col_axis)
            set_field(
                targets, col_axis->name, pmt::init_f64vector(rows.size(), col_values));
        if (has_angles)
            set_field(targets, "angle_deg", pmt::init_f32vector(rows.size(), angles));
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
