// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/piece.h"

namespace gr::gpudsp::scan {
namespace {

constexpr int max_turns = 6;

// In frequency, as ratios of power.
constexpr float band_depth = 3000; // 35 dB: what lies lower adds nothing to the width.
constexpr float dip_depth = 16;    // 12 dB: deeper than the ripple within one signal.
constexpr float valley_rise = 4;   // 6 dB: after a dip, this is a neighbour.
constexpr float floor_error = 0.25F;
constexpr int dips_per_width = 32; // A narrower dip is a notch or a null, not a valley.

// In time.
constexpr float on_depth = 30;  // 15 dB: below it, a keyed signal is off.
constexpr float next_pulse = 4; // 6 dB: a weaker pulse after a pause may be another's.

// The variance of a Hann window's power, over its length squared.
constexpr double hann_variance = 0.02;

//! The lines of a box that masks leave enough of, with their means for one cell.
struct trace {
    std::vector<int> positions;
    curve excess, noise; //!< By the index of the position.

    trace(const line_sum* lines, range part, int length)
    {
        positions.reserve(part.size());
        for (int at = part.begin; at < part.end; ++at)
            if (4 * lines[at].cells > static_cast<float>(length))
                positions.push_back(at);
        const range all{ 0, static_cast<int>(positions.size()) };
        const auto line = [&](int index) { return lines[positions[index]]; };
        excess = { all, [&](int i) { return line(i).excess() / line(i).cells; } };
        noise = { all, [&](int i) { return line(i).noise / line(i).cells; } };
    }

    int size() const { return excess.extent().size(); }
    bool holds(int index) const { return excess.extent().holds(index); }
    range between(int from, int to) const
    {
        return { positions[from], positions[to] + 1 };
    }
    double ratio(range part) const { return excess.sum(part) / noise.sum(part); }
    double positive(int index) const { return std::max(excess[index], 0.0F); }

    range indices(range part) const
    {
        const auto index = [this](int position) -> int {
            const auto first = positions.begin();
            return std::lower_bound(first, positions.end(), position) - first;
        };
        return { index(part.begin), index(part.end) };
    }

    int highest(range part) const
    {
        const auto first = excess.values.begin();
        return std::max_element(first + part.begin, first + part.end) - first;
    }

    void smooth(int reach)
    {
        excess = smoothed(std::move(excess), reach);
        noise = smoothed(std::move(noise), reach);
    }
};

//! The least reach, up to \p limit, for which \p is_enough of a mean over it.
template <class Test>
int least_reach(int limit, Test is_enough)
{
    int reach = 0;
    while (reach < limit && !is_enough(2 * reach + 1))
        reach += 1 + reach / 4;
    return reach;
}

bool is_about(range a, range b)
{
    return std::abs(a.begin - b.begin) + std::abs(a.end - b.end) <= 1 + a.size() / 8;
}

struct flank {
    int band, skirt; //!< The last index of each.
    bool is_cut_short;
};

struct flank_rules {
    float noise_limit;
    int blur, max_hidden;
    bool has_valleys; //!< A pulse shorter than the window has deep nulls of its own.
};

/*
 * Walks from a peak to the noise, to a valley, or to a shelf. A signal's own skirt falls
 * by 6 dB an octave or more, so one that does not fall by 3 belongs to a wider signal.
 */
flank walk_flank(const trace& bins, int top, int direction, const flank_rules& rules)
{
    float peak = bins.excess[top];
    int band = top, lowest = top, shelf = top;
    const auto until = [&](int last) {
        return flank{ (last - band) * direction < 0 ? last : band, last, false };
    };
    for (int at = top + direction; bins.holds(at); at += direction) {
        const int before = at - direction;
        const float value = bins.excess[at], noise = bins.noise[at];
        const int hidden = std::abs(bins.positions[at] - bins.positions[before]) - 1;
        if (!(value > rules.noise_limit * noise) ||
            hidden > rules.max_hidden + std::abs(at - top))
            return until(before);
        if (rules.has_valleys && bins.excess[lowest] < peak / dip_depth &&
            value + noise > valley_rise * (bins.excess[lowest] + noise))
            return until(lowest);
        if (value > peak) {
            peak = value;
            top = lowest = shelf = at;
        }
        lowest = value < bins.excess[lowest] ? at : lowest;
        shelf = value < bins.excess[shelf] / 2 ? at : shelf;
        if (bins.excess[shelf] < peak / dip_depth &&
            std::abs(at - top) > 2 * std::abs(shelf - top) + rules.blur)
            return until(shelf);
        band = band == before && value > peak / band_depth ? at : band;
    }
    return { band, direction < 0 ? 0 : bins.size() - 1, true };
}

class grower
{
public:
    grower(spectrogram& block, piece& growing, double ratio)
        : d_block(block), d_piece(growing), d_snr(ratio - 1)
    {
    }

    //! False if it proves to be noise.
    bool grow()
    {
        for (int turn = 0; turn < max_turns; ++turn) {
            const range rows = d_piece.rows, core = d_piece.core;
            find_ends();
            if (turn > 0 && d_piece.rows == rows)
                break;
            find_band();
            if (is_about(d_piece.core, core))
                break;
        }
        d_piece.power = d_piece.spectrum.sum() / d_piece.rows.size();
        // With zeros in the rows around it that share its samples.
        const range around = d_piece.rows.widened(d_scale.span_rows() / 2);
        const curve levels = d_piece.envelope.over(around.within(d_block.rows));
        mask_band(levels);
        if (d_piece.blur == 0)
            mask_clicks(levels);
        return d_snr > floor_error && std::isfinite(d_piece.power) && d_piece.power > 0;
    }

private:
    void find_band()
    {
        const range rows = d_piece.rows, all = d_block.bins;
        const double needed = 16 * std::pow(1 + 3 / d_snr, 2);
        const auto looks = [&](int bins) { return d_scale.looks_in(rows.size(), bins); };
        const auto is_enough = [&](int bins) { return looks(bins) >= needed; };
        const int reach = std::max(least_reach(all.size() / 4, is_enough),
                                   d_piece.core.size() / (2 * dips_per_width));
        const auto noise_limit =
            std::max<float>(floor_error, 2 / std::sqrt(looks(2 * reach + 1)));
        const int blur = 8 + 2 * reach;
        const flank_rules rules{
            noise_limit, blur, blur + d_piece.core.size(), !d_scale.is_pulse(rows)
        };

        range seen = d_skirt.widened(4 * reach + 32 + d_skirt.size() / 4).within(all);
        for (;; seen = seen.widened(seen.size()).within(all)) {
            line_sum* lines = d_block.sum_bins({ rows, seen });
            const range spike = d_block.dc_spike.within(seen);
            for (int bin = spike.begin; bin < spike.end; ++bin)
                if (lines[bin].power < 2 * lines[bin].noise)
                    lines[bin] = {}; // The spike hides a weaker signal as a mask does.
            trace bins(lines, seen, rows.size());
            bins.smooth(reach);
            if (const range core = bins.indices(d_piece.core); core.size() > 0) {
                const int top = bins.highest(core);
                const flank low = walk_flank(bins, top, -1, rules);
                const flank high = walk_flank(bins, top, 1, rules);
                if ((low.is_cut_short && seen.begin > all.begin) ||
                    (high.is_cut_short && seen.end < all.end))
                    continue;
                d_piece.bins = bins.between(low.band, high.band);
                d_skirt = bins.between(low.skirt, high.skirt);
            }
            const curve skirt(d_skirt, [&](int bin) { return lines[bin].excess(); });
            d_piece.spectrum = skirt.over(d_piece.bins);
            d_piece.own = { d_piece.bins, [&](int bin) { return lines[bin].own; } };
            d_leak = dilation(smoothed(skirt, reach), 1);
            if (d_piece.spectrum.sum() > 0)
                d_piece.core = d_piece.spectrum.core();
            return;
        }
    }

    void find_ends()
    {
        const line_sum* lines = d_block.sum_rows({ d_block.rows, d_piece.core });
        trace rows(lines, d_block.rows, d_piece.core.size());
        if (const range known = rows.indices(d_piece.rows); known.size() > 0)
            walk_rows(rows, known);
        d_piece.envelope = { d_piece.rows, [&](int row) { return lines[row].excess(); } };
        const std::vector<float>& noise = rows.noise.values;
        d_quiet = std::accumulate(noise.begin(), noise.end(), INFINITY, lower);
        for (int row = d_piece.rows.begin; row < d_piece.rows.end; ++row) {
            const line_sum& line = lines[row];
            d_piece.peak = std::max(d_piece.peak, line.peak);
            d_piece.quiet_peak = std::max(
                d_piece.quiet_peak, line.peak * line.noise / (line.cells * d_quiet));
        }
    }

    void walk_rows(trace& rows, range known)
    {
        const auto excursion = [&](int count) {
            return noise_excursion(d_scale.looks_in(count, d_piece.core.size()));
        };
        const double snr = std::max<double>(rows.ratio(known), floor_error);
        const int blur = d_piece.blur = least_reach(
            rows.size() / 4, [&](int count) { return excursion(count) <= snr / 2; });
        rows.smooth(blur);

        const double level =
            curve(known, [&](int at) { return rows.positive(at); }).level();
        const double limit = std::max<double>(excursion(2 * blur + 1), floor_error);
        const int top = rows.highest(known), gap = std::max(d_block.gap, 2 * blur);
        // Only what has lasted is followed past a mask, as key clicks lie on each side.
        const auto is_brief = [&](int last) {
            return std::max(known.size(), std::abs(last - top)) <=
                   3 * d_scale.span_rows();
        };
        // The last index that is on, and the row by which the signal is surely off.
        const auto walk = [&](int direction) {
            int last = top, pause = 0, at = top + direction;
            for (; rows.holds(at) && pause <= gap; at += direction) {
                const int apart = std::abs(rows.positions[at] - rows.positions[last]);
                if (is_brief(last) && apart > gap + 1)
                    break;
                const double noise = limit * rows.noise[at];
                const double depth = apart == 1 ? on_depth : next_pulse;
                if (rows.excess[at] > std::max(level / depth, noise)) {
                    last = at;
                    pause = 0;
                } else if (level > noise) { // Otherwise raised noise may be hiding it.
                    ++pause;
                }
            }
            const int outside = direction < 0 ? -1 : d_block.rows.end;
            const int off =
                (rows.holds(at) ? rows.positions[at] : outside) - direction * pause;
            return std::pair(last, off);
        };
        const auto [first, off_before] = walk(-1);
        const auto [last, off_after] = walk(1);
        d_piece.rows = rows.between(first, last);
        d_piece.reach = { off_before + 1, off_after };
        d_snr = std::max<double>(rows.ratio({ first, last + 1 }), floor_error);
        time_ends(rows, first, last);
    }

    //! Each end is where the power crosses half of its level just inside.
    void time_ends(const trace& rows, int first, int last)
    {
        const int inside = std::min(d_scale.span_rows() + 2 * d_piece.blur, last - first);
        const auto crossing = [&](int from, int inward, range near) -> double {
            const float half = rows.excess[rows.highest(near)] / 2;
            int at = from;
            while (half > 0 && rows.excess[at] < half)
                at += inward;
            if (!rows.holds(at - inward) || !(rows.excess[at - inward] < half))
                return rows.positions[at] - inward * 0.5;
            return rows.positions[at] - inward * (rows.excess[at] - half) /
                                            (rows.excess[at] - rows.excess[at - inward]);
        };
        double start = crossing(first, 1, { first, first + inside + 1 });
        double end = crossing(last, -1, { last - inside, last + 1 });
        const bool is_first = start == -0.5, is_last = end == d_block.rows.end - 0.5;
        if (d_scale.span == 1) {
            start = std::round(start + 0.5) - 0.5;
            end = std::max(std::round(end + 0.5) - 0.5, start + 1);
        } else if (last - first < 2 * d_scale.span && d_piece.blur == 0 && last > first) {
            std::tie(start, end) = ends_by_moments(rows, first, last);
        }
        d_piece.start = is_first ? 0 : std::max(start + d_scale.span / 2, 0.0);
        d_piece.end = end + (is_last ? d_scale.span - 0.5 : d_scale.span / 2);
    }

    //! A pulse about as short as the window is blurred by it, and their variances add.
    std::pair<double, double>
    ends_by_moments(const trace& rows, int first, int last) const
    {
        double sum = 0, moment = 0, square = 0;
        for (int at = first; at <= last; ++at) {
            const double value = rows.positive(at), x = rows.positions[at];
            sum += value;
            moment += value * x;
            square += value * x * x;
        }
        const double middle = moment / sum, span = d_scale.span;
        const double variance =
            square / sum - middle * middle - hann_variance * span * span;
        const double length =
            std::max(std::sqrt(12 * std::max(variance, 0.0)), span / 10);
        return { middle - length / 2, middle + length / 2 };
    }

    // The skirts are at their strongest in and next to the strongest rows.
    void mask_band(const curve& levels)
    {
        std::fill_n(&d_leak[d_piece.bins.begin], d_piece.bins.size(), INFINITY);
        const curve nearby = dilation(levels, d_scale.span_rows());
        const double total = std::max<double>(levels.sum(), FLT_MIN);
        std::vector<row_leak> rows;
        for (int row = levels.first; row < levels.extent().end; ++row) {
            const double share = nearby[row] / total, even = 1.0 / d_piece.rows.size();
            rows.push_back({ row, static_cast<float>(std::clamp(share, even, 1.0)) });
        }
        d_block.mask(rows, d_leak);
    }

    // Switching a power P on or off puts P / (pi * offset)^2 in a bin at that offset.
    void mask_clicks(const curve& levels)
    {
        const int reach = divide_up(d_scale.span_rows(), 2);
        const curve highest = dilation(levels, reach);
        const curve lowest = sliding(levels, reach, 2 * reach + 1, lower);
        std::vector<row_leak> rows;
        float strongest = 0;
        for (int row = levels.first; row < levels.extent().end; ++row)
            if (highest[row] > dip_depth * lowest[row]) {
                rows.push_back({ row, highest[row] });
                strongest = std::max(strongest, highest[row]);
            }

        const range core = d_piece.core, all = d_block.bins;
        const double half = core.size() / 2.0;
        const double visible = std::sqrt(strongest / (floor_error * d_quiet)) / M_PI;
        const range near =
            visible < all.end / 4.0 ? core.widened(visible).within(all) : all;
        const auto leak = [&](int bin) {
            const double offset = d_scale.chord(bin - core.middle());
            return 1 / (M_PI * M_PI * std::max(offset * offset - half * half, half));
        };
        if (!rows.empty())
            d_block.mask(rows, { near, leak });
    }

    spectrogram& d_block;
    const resolution& d_scale = d_block.scale;
    piece& d_piece;
    double d_snr;                 //!< Of a cell of the core, on average.
    float d_quiet = 0;            //!< The least noise of such a cell.
    range d_skirt = d_piece.bins; //!< The band and its falling flanks.
    curve d_leak;                 //!< The spectrum there.
};

} // namespace

std::optional<piece> grow(spectrogram& block, const box& start, double ratio)
{
    piece result;
    result.rows = result.reach = start.rows;
    result.bins = result.core = start.bins;
    if (!grower(block, result, ratio).grow())
        return {};
    return result;
}

} // namespace gr::gpudsp::scan
