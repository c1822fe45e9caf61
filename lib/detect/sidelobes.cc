// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/sidelobes.h"
#include "runtime/dicts.h"
#include <algorithm>

namespace gr::gpudsp {

// An echo is this much stronger than its sidelobes: 13 dB even without a window.
static constexpr float min_echo_ratio = 10;
// An echo that falls between two columns reads up to 6 dB low, and its sidelobes need
// not.
static constexpr float straddle_loss = 4;

sidelobe_model sidelobe_model::from(const pmt::pmt_t& dict)
{
    const pmt::pmt_t rows = runtime::field(dict, "amplified_rows"),
                     cols = runtime::field(dict, "amplified_cols"),
                     levels = runtime::field(dict, "levels");
    if (!pmt::is_s32vector(rows) || !pmt::is_s32vector(cols) ||
        !pmt::is_f32vector(levels))
        return {};
    return { pmt::s32vector_elements(rows),
             pmt::s32vector_elements(cols),
             pmt::f32vector_elements(levels) };
}

pmt::pmt_t sidelobe_model::to_pmt() const
{
    using runtime::set_field;
    pmt::pmt_t dict = pmt::make_dict();
    set_field(dict,
              "amplified_rows",
              pmt::init_s32vector(amplified_rows.size(), amplified_rows));
    set_field(dict,
              "amplified_cols",
              pmt::init_s32vector(amplified_cols.size(), amplified_cols));
    set_field(dict, "levels", pmt::init_f32vector(levels.size(), levels));
    return dict;
}

sidelobe_test::sidelobe_test(const std::vector<detection>& hits, sidelobe_model model)
    : d_model(std::move(model))
{
    for (const detection& hit : hits)
        for (int step = -1; step <= 1; ++step) {
            float &in_row = d_row_maxima[hit.row + step],
                  &in_col = d_col_maxima[hit.col + step];
            in_row = std::max(in_row, hit.power);
            in_col = std::max(in_col, hit.power);
            if (hit.peak)
                d_row_peaks[hit.row + step].push_back(hit);
        }
}

bool sidelobe_test::operator()(const detection& peak) const
{
    const auto holds = [](const std::vector<std::int32_t>& places, int place) {
        return std::find(places.begin(), places.end(), place) != places.end();
    };
    const float in_row = d_row_maxima.at(peak.row) / peak.power,
                in_col = d_col_maxima.at(peak.col) / peak.power;
    return ((peak.ridge & 1) != 0 && in_row >= min_echo_ratio) ||
           ((peak.ridge & 2) != 0 && in_col >= min_echo_ratio) ||
           (holds(d_model.amplified_cols, peak.col) && in_row > 1) ||
           (holds(d_model.amplified_rows, peak.row) && in_col > 1) || is_predicted(peak);
}

// A phase code's highest sidelobes stand too far above the others to form a ridge.
bool sidelobe_test::is_predicted(const detection& peak) const
{
    if (d_model.levels.empty())
        return false;
    const std::vector<detection>& echoes = d_row_peaks.at(peak.row);
    return std::any_of(echoes.begin(), echoes.end(), [&](const detection& echo) {
        const std::size_t distance = std::abs(echo.col - peak.col);
        return distance < d_model.levels.size() && echo.power > peak.power &&
               straddle_loss * d_model.levels[distance] * echo.power >= peak.power;
    });
}

} // namespace gr::gpudsp
