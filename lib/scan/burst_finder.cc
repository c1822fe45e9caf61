// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/burst_finder.h"
#include "scan/kinship.h"

namespace gr::gpudsp::scan {
namespace {

constexpr double max_pause_seconds = 0.01, carrier_seconds = 1;

// A block's own rows lie between two margins, in which a pause or a rise can play out.
constexpr double block_seconds = 0.2, margin_seconds = 2 * max_wide_seconds;
constexpr int max_block_cells = 1 << 26, max_block_rows = 1 << 18;

//! Shrinks the times of a block and its margins if they would take too much memory.
int affordable_rows(const resolution& scale, double seconds)
{
    const int limit = std::min(max_block_cells / scale.bins, max_block_rows);
    return static_cast<int>(
        std::min<double>(scale.rows_in(seconds), limit * seconds / block_seconds));
}

//! Rows blur each pulse by their span, so a pause shows in that many fewer.
int gap_rows(const resolution& scale, int max_gap)
{
    const double rows = max_pause_seconds / scale.row_seconds - (scale.span - 1) / 2;
    return std::max(static_cast<int>(std::min(rows, 1e8)), std::min(max_gap, 1 << 28));
}

int margin_rows(const resolution& scale)
{
    return std::max(affordable_rows(scale, margin_seconds), 2 * scale.span_rows());
}

int block_rows(const resolution& scale, int margin, int train)
{
    const int rows =
        std::max({ affordable_rows(scale, block_seconds), 2 * margin, train }) +
        2 * margin;
    if (std::int64_t{ rows } * scale.bins > 1 << 30)
        throw std::invalid_argument("the rows overlap too much for so many bins");
    return rows;
}

//! Whether one of its cells holds ten times the whole band's noise.
bool is_dominant(const piece& signal, const resolution& scale)
{
    return signal.quiet_peak > 10.0 * scale.bins;
}

} // namespace

burst_finder::burst_finder(dev::device& device,
                           const resolution& scale,
                           const burst_settings& settings)
    : d_min_rows(settings.min_rows),
      d_gap(gap_rows(scale, settings.max_gap)),
      d_margin(margin_rows(scale)),
      d_rows(device, scale, block_rows(scale, d_margin, settings.train)),
      d_noise(device,
              d_rows,
              settings.train,
              divide_up(settings.relearn_rows, d_rows.capacity - 2 * d_margin)),
      d_seeder(device, d_rows, settings.pfa, settings.min_rows == 1)
{
}

findings burst_finder::search(bool is_last)
{
    findings found;
    found.first_row = d_first_row;
    const int rows = d_rows.rows();
    const range own =
        d_rows.own = { d_first_row > 0 ? d_margin : 0, is_last ? rows : rows - d_margin };
    if (rows >= 2 * d_scale.span_rows() && d_noise.update()) {
        auto signals = find_pieces(found);
        join_pieces(d_rows, signals, d_gap);
        if (mark_overloads(signals))
            join_pieces(d_rows, signals, d_gap);
        extend_tracks(d_tracks, signals, d_first_row, own, d_gap);
        for (const gain_step& step : d_noise.steps()) {
            const auto explains = [&](const piece& each) {
                return explains_step(each, step.row);
            };
            if (own.holds(step.row) &&
                std::none_of(signals.begin(), signals.end(), explains))
                found.gain_steps.push_back(step);
        }
        found.floor = d_noise.floor();
        for (float& bin : found.floor)
            bin *= d_noise.gain()[own.end - 1];
    }

    const int dropped = is_last ? rows : rows - 2 * d_margin;
    for (track& signal : std::exchange(d_tracks, {})) {
        const double length = signal.end - signal.start;
        if (is_last || signal.reach.end + d_gap <= dropped) {
            const bool is_throughout = is_last && signal.was_on_at_start &&
                                       signal.reach.end + d_gap >= rows &&
                                       2 * length > d_first_row + rows;
            report(signal, is_throughout, found.ended);
            continue;
        }
        if ((length - signal.announced) * d_scale.row_seconds > carrier_seconds &&
            report(signal, false, found.active))
            signal.announced = length;
        signal.reach = { -d_gap, signal.reach.end - dropped };
        d_tracks.push_back(std::move(signal));
    }

    d_first_row = is_last ? 0 : d_first_row + dropped;
    if (is_last)
        d_noise.forget();
    return found;
}

// A strong signal that lifts the band while it is on is no change of gain.
bool burst_finder::explains_step(const piece& signal, int row) const
{
    const range on = signal.area.rows;
    const bool is_at_an_end =
        on.size() < d_rows.rows() && !on.widened(-2 * d_gap).holds(row);
    return is_dominant(signal, d_scale) && on.widened(2 * d_gap).holds(row) &&
           (signal.overloads || is_at_an_end);
}

std::vector<piece> burst_finder::find_pieces(findings& found)
{
    std::vector<piece> pieces;
    int count = 0;
    d_seeder.search(d_noise.looks(), [&](const seed& at) {
        const box start{ { at.row, at.row + at.rows }, { at.bin, at.bin + at.bins } };
        if (count++ == max_pieces)
            found.left_out = at.ratio;
        else if (auto grown = grow(d_rows, start, at.ratio, d_gap))
            pieces.push_back(std::move(*grown));
        return !found.left_out;
    });
    if (!found.left_out)
        follow_tracks(pieces);
    return pieces;
}

// A signal that is known to be on needs less proof, or one near the threshold would come
// and go. If another hides it, it may still be on.
void burst_finder::follow_tracks(std::vector<piece>& pieces)
{
    constexpr double min_excess = 0.5, max_hidden_seconds = 1;
    const range rows = d_rows.whole().rows;
    for (track& signal : d_tracks) {
        const double start = signal.start - d_first_row;
        bool is_seen = false;
        for (piece& each : pieces)
            if (each.core.distance(signal.core) < 0 &&
                each.core.size() < 4 * signal.core.size() &&
                each.reach.distance(signal.reach) < 0) {
                each.since = std::min(each.since, start);
                is_seen = true;
            }
        if (is_seen || signal.reach.end + d_gap < 2 * d_margin)
            continue;
        line_sum total{};
        for (const line_sum& row : d_rows.sum_rows({ rows, signal.core }))
            total.add(row);
        const double ratio = total.power / total.noise;
        const double looks = d_scale.looks_in(rows.size(), signal.core.size());
        if (2.0 * total.cells < 1.0 * rows.size() * signal.core.size()) {
            if (d_first_row + rows.end - signal.end < d_scale.rows_in(max_hidden_seconds))
                signal.reach.end = rows.end;
        } else if (ratio - 1 > std::max(min_excess, noise_excursion(looks))) {
            if (auto grown = grow(d_rows, { rows, signal.core }, ratio, d_gap)) {
                grown->since = std::min(start, 0.0);
                pieces.push_back(std::move(*grown));
            }
        }
    }
}

// A signal that clips, or that splatters as badly, lifts the whole band while it is on.
bool burst_finder::mark_overloads(std::vector<piece>& signals)
{
    bool has_any = false;
    for (piece& signal : signals) {
        const auto goes_on = [&](const track& earlier) {
            return earlier.overloads && earlier.power < 4 * signal.power &&
                   earlier.core.distance(signal.core) < 0 &&
                   earlier.reach.distance(signal.reach) < 0;
        };
        if ((is_dominant(signal, d_scale) && d_noise.is_lifted(signal.area.rows)) ||
            std::any_of(d_tracks.begin(), d_tracks.end(), goes_on)) {
            has_any = signal.overloads = true;
            signal.peak = signal.quiet_peak;
        }
    }
    return has_any;
}

bool burst_finder::report(const track& signal,
                          bool is_throughout,
                          std::vector<burst>& out) const
{
    const curve& spectrum = signal.spectrum;
    const double rows = signal.end - signal.start;
    const burst found{ signal.start,
                       signal.end,
                       spectrum.centre(),
                       spectrum.quantile(0.005),
                       spectrum.quantile(0.995),
                       spectrum.sum() / (rows * d_scale.noise_bandwidth),
                       signal.peak,
                       is_throughout || rows * d_scale.row_seconds > carrier_seconds };
    constexpr double max_drift = 10; // Of the DC spike over its floor.
    const int zero = d_scale.bins / 2;
    const bool is_dc_spike =
        d_scale.has_zero &&
        ((found.is_carrier && signal.was_on_at_start) || found.snr < max_drift) &&
        std::abs(found.centre - zero) * d_scale.bin_hertz < dc_hertz &&
        spectrum.core().size() <= 2 * d_scale.noise_bandwidth + 0.5;
    const bool is_long_enough = std::round(rows + (d_scale.span - 1) / 2) >= d_min_rows;
    const bool is_wanted =
        signal.announced > 0 || (is_long_enough && !is_dc_spike && !signal.is_doubtful &&
                                 std::isfinite(found.power * found.snr));
    if (is_wanted)
        out.push_back(found);
    return is_wanted;
}

} // namespace gr::gpudsp::scan
