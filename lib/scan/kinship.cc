// SPDX-License-Identifier: GPL-3.0-or-later

// Which pieces are one transmission, and which are only another's by-products.

#include "scan/piece.h"

namespace gr::gpudsp::scan {
namespace {

constexpr double max_shift_hertz = 200e3; // Between the tones of FSK.
constexpr double max_uneven_shift_hertz = 50e3, max_tilt = 30; // 15 dB.
constexpr double max_symbol_seconds = 0.025;
constexpr double alike = 4;        // Widths or powers within this factor.
constexpr double max_fade = 300;   // 25 dB.
constexpr double distortion = 100; // 20 dB: an overloaded receiver's debris lies lower.
constexpr std::size_t max_imaged = 8; // Only the strongest signals have visible images.

//! A signal `a` and a weaker one `b`.
struct pair {
    spectrogram& block;
    const piece &a, &b;
    const int span = block.scale.span_rows();
    const int slack = span + std::max(a.blur, b.blur); //!< How well ends are known.
    const int pause = a.rows.distance(b.rows);
    const range shared = a.rows.within(b.rows);

    bool has_start() const { return a.reach.begin > 0; }
    bool has_end() const { return a.reach.end < block.rows.end; }
    //! For a `b` during `a`, whose clicks may mask its ends.
    bool may_share_an_end() const
    {
        return (has_start() && b.reach.begin <= a.rows.begin + slack) ||
               (has_end() && b.reach.end >= a.rows.end - slack);
    }
    bool has_same_rows() const
    {
        return std::abs(a.start - b.start) <= slack && std::abs(a.end - b.end) <= slack;
    }
    //! As has_same_rows(), but not merely because both fill the block.
    bool is_keyed_together() const
    {
        return has_same_rows() && (has_start() || has_end());
    }
    bool is_during() const
    {
        return b.since >= a.since - 3 * slack &&
               b.rows.within(a.rows.widened(slack + span)) == b.rows;
    }

    bool is_nested() const
    {
        return a.core.holds(b.core.middle()) || b.core.holds(a.core.middle());
    }
    bool is_near() const
    {
        return a.core.distance(b.core) * block.scale.bin_hertz <= max_shift_hertz;
    }

    //! Whether what lies between them is a notch or a shallow dip, not a guard band.
    bool is_one_spectrum() const
    {
        const auto body = [](const piece& each) { return each.spectrum.middle(0.98); };
        const int width = std::max(a.core.size(), b.core.size());
        const int notch = body(a).distance(body(b));
        if (!is_keyed_together())
            return 12 * notch < width;
        // A core spans all of FSK's tones, and so may be wider than the body.
        const int apart = a.core.distance(b.core);
        if (4 * notch < width || apart < 0)
            return true;
        // Narrower tones are keyed slowly enough for the rows to show them taking turns.
        constexpr int min_fast_fsk_bins = 9;
        if (width < min_fast_fsk_bins || (!is_near() && apart > 4 * width))
            return false;
        const double density = a.spectrum.sum() / a.core.size();
        const int first = std::min(a.core.end, b.core.end);
        const range between{ first, first + apart };
        const line_sum* lines = block.sum_all_bins({ b.rows, between });
        const double filled = sum_over(between, [&](int bin) {
            const double excess = lines[bin].excess(), noise = lines[bin].noise;
            return excess > std::max(density / distortion, noise / 2) && excess < density;
        });
        return 2 * filled > apart;
    }

    //! The highest of `a`'s envelope in some rows.
    double level_in(range part) const
    {
        float level = 0;
        for (int row = part.begin; row < part.end; ++row)
            level = std::max(level, a.envelope.at(row));
        return level;
    }

    //! Whether `b` is on at the same level just when `a` is off, as slow FSK's tones are.
    bool takes_turns() const
    {
        // One change after a long dwell is more likely a reply or a hop.
        const range on = b.rows;
        if (!is_during() && on.size() > block.scale.rows_in(max_symbol_seconds))
            return false;
        const double level = b.envelope.level();
        const double before = level_in({ on.begin - span, on.begin }),
                     after = level_in({ on.end, on.end + span });
        if (!is_within(std::max(before, after), level, 2))
            return false;
        const auto overlap = [&](int row) {
            return std::min(a.envelope[row], b.envelope[row]);
        };
        return alike * sum_over(shared, overlap) < b.envelope.sum();
    }

    //! Whether just one of two tones is on wherever they meet, however long they dwell.
    bool hands_over(double tilt) const
    {
        const range either = a.rows.joined(b.rows);
        // The brief lines of two packets meet too often by chance.
        if (pause > 1 || either.size() <= block.scale.rows_in(max_symbol_seconds))
            return false;
        const range seam = shared.widened(span).within(either);
        const curve x = a.envelope.over(seam), y = b.envelope.over(seam);
        const double level_x = x.level(), level_y = y.level();
        const double faults = sum_over(seam, [&](int row) {
            const double p = x[row] / level_x, q = y[row] / level_y;
            return p + q < 0.25 || std::min(p, q) > 0.35;
        });
        // A tone that has faded away was not switched off.
        return a.envelope.level() < alike * level_x &&
               b.envelope.level() < alike * level_y &&
               is_within(level_x, level_y, tilt) &&
               3 * faults < std::min(x.sum() / level_x, y.sum() / level_y);
    }

    //! Whether the envelopes' sum is steadier than chance would make it, as FSK's is.
    bool has_steady_sum() const
    {
        const range inner = shared.widened(-span / 2);
        if (inner.size() < span + 2)
            return false;
        const double mean_a = a.envelope.sum(inner) / inner.size(),
                     mean_b = b.envelope.sum(inner) / inner.size();
        double apart = 0, together = 0;
        for (int row = inner.begin; row < inner.end; ++row) {
            const double x = a.envelope[row] - mean_a, y = b.envelope[row] - mean_b;
            apart += x * x + y * y;
            together += (x + y) * (x + y);
        }
        // How often two independent envelopes come this low. Common ends are rare too.
        const double chance = is_keyed_together() ? 0.1 : 1e-3;
        return together < apart / 2 * std::pow(chance, 2 / (independent(inner) - 2));
    }

    double independent(range part) const
    {
        return block.scale.looks_in(part.size(), 1) / block.scale.looks;
    }

    //! 1 if the envelopes rise and fall together, -1 if by turns, else 0.
    int correlation() const
    {
        const range inner = shared.widened(-span);
        if (inner.size() <= 0)
            return 0;
        const double sum =
            sum_over(inner, [&](int i) { return a.rises[i] * b.rises[i]; });
        const double limit =
            inner.size() * std::max(0.3, 4 / std::sqrt(independent(inner)));
        return sum > limit ? 1 : sum < -limit ? -1 : 0;
    }

    //! The next pulse or the rest of a fade, in the same band.
    bool is_sequel() const
    {
        // A pulse shorter than the window is wider than those that follow it.
        const bool is_as_wide =
            is_within(a.core.size() + 2, b.core.size() + 2, alike) ||
            ((block.scale.is_pulse(a.rows) || block.scale.is_pulse(b.rows)) &&
             pause >= 0 && a.power < alike * b.power);
        if (a.reach.distance(b.reach) > block.gap + 2 * (slack - span) || !is_nested() ||
            !is_as_wide)
            return false;
        const range on = a.rows;
        const double first = level_in({ on.begin, on.begin + slack }),
                     last = level_in({ on.end - slack, on.end });
        const double level = b.envelope.level();
        if (pause < -slack || on.holds(b.rows.middle()))
            return a.power < alike * b.power ||
                   (!is_during() && std::min(first, last) < alike * level);
        const double drop = (b.start < a.start ? first : last) / level;
        // A change of gain alters the power, but not the peak over the noise.
        return a.peak < alike * b.peak ||
               (pause <= slack ? drop < max_fade
                               : drop < alike && a.power < distortion * b.power);
    }

    //! A sweep grows into a diagonal row of pieces of one power, brief if it is fast.
    bool is_sweep() const
    {
        const bool fills_a_hole =
            pause < 0 && a.brief_parts.size() + b.brief_parts.size() > 8;
        if ((fills_a_hole || std::abs(pause - span) <= 2 * span) &&
            a.power < 2 * b.power && a.bins.distance(b.core) < 0)
            return true;
        for (const auto& [one, power] : a.brief_parts)
            for (const auto& [next, next_power] : b.brief_parts)
                if (std::abs(one.rows.distance(next.rows) - span) <= 2 * span &&
                    is_within(power, next_power, 2) &&
                    one.bins.distance(next.bins) <=
                        2 + std::min(one.bins.size(), next.bins.size()))
                    return true;
        return false;
    }

    //! A carrier and its modulation, the two sides of a dip, or the tones of FSK.
    bool is_companion() const
    {
        if (pause > span)
            return false;
        return (has_same_rows() && is_nested()) ||
               (a.power < distortion * b.power &&
                ((has_same_rows() && is_one_spectrum()) ||
                 (is_near() &&
                  (takes_turns() || has_steady_sum() || correlation() < 0))));
    }

    //! The most that `a` can put in `b`'s bins: hard keying falls as 1 / offset squared.
    double sideband_limit() const
    {
        // Regular keying gathers the power of a whole lobe in one line.
        const int width =
            is_keyed_together() ? std::max(a.core.size(), b.core.size()) : b.core.size();
        const double offset =
            std::abs(block.scale.chord(a.core.middle() - b.core.middle()));
        const double near = std::max(offset - b.core.size() / 2.0, a.core.size() / 2.0);
        return 0.1 * a.power * a.core.size() * width / (near * (near + b.core.size()));
    }

    //! Key clicks and far sidelobes begin or end with the signal.
    bool is_splatter() const { return b.power < sideband_limit() && may_share_an_end(); }

    //! Whether `b` lies in `a`'s band, or is a trace at its edge, as a peak of FM leaves.
    bool is_flank() const
    {
        if (b.core.size() > a.bins.size())
            return false;
        if (a.bins.holds(b.core.middle()))
            return alike * b.power < a.power;
        const int apart = a.bins.distance(b.core);
        const double share = b.spectrum.sum() / a.spectrum.sum();
        return (apart <= std::max(3, a.core.size() / 3) && share < 1 / distortion) ||
               (apart <= a.core.size() && share < 1 / (distortion * distortion));
    }

    //! Modulation puts the same power on both sides of a signal's centre.
    bool is_sideband() const
    {
        const int bins = block.bins.size();
        const range spread = a.spectrum.extent();
        const int apart =
            std::min(spread.distance(b.bins), bins - spread.joined(b.bins).size());
        if (b.power > sideband_limit() || apart > std::max(a.core.size(), b.bins.size()))
            return false;
        const int twice_centre = std::lround(2 * a.spectrum.centre());
        const int first = (twice_centre - b.core.end + 1 + bins) % bins;
        const range mirror = range{ first, first + b.core.size() }.within(block.bins);
        const auto excess = [&](range part) {
            const line_sum* lines = block.sum_all_bins({ b.rows, part });
            return sum_over(part, [&](int bin) { return lines[bin].excess(); });
        };
        return is_within(excess(mirror), excess(b.core), 2);
    }

    bool is_distortion() const
    {
        return a.overloads &&
               (block.scale.is_pulse(b.rows) ||
                distortion * b.quiet_peak < a.quiet_peak ||
                (alike * b.power < a.power && (has_same_rows() || may_share_an_end())));
    }
};

void mark_rises(piece& signal, int span)
{
    const curve &envelope = signal.envelope, mean = smoothed(envelope, 2 * span);
    signal.rises = { signal.rows, [&](int i) { return envelope[i] > mean[i] ? 1 : -1; } };
}

void add_power(piece& whole, const piece& part)
{
    whole.spectrum.add(part.spectrum);
    whole.own.add(part.own);
    whole.core = whole.spectrum.core();
    if (whole.tones.size() > 0) // The next block may show only the weakest.
        whole.core = whole.core.joined(whole.tones);
    whole.power = whole.spectrum.sum() / whole.rows.size();
    whole.peak = std::max(whole.peak, part.peak);
    whole.quiet_peak = std::max(whole.quiet_peak, part.quiet_peak);
}

void add_rows(piece& whole, const piece& part, int span)
{
    whole.rows = whole.rows.joined(part.rows);
    whole.reach = whole.reach.joined(part.reach);
    whole.start = std::min(whole.start, part.start);
    whole.since = std::min(whole.since, part.since);
    whole.end = std::max(whole.end, part.end);
    whole.envelope.add(part.envelope);
    mark_rises(whole, span);
}

void sort_and_prune(std::vector<piece>& pieces)
{
    std::stable_sort(pieces.begin(), pieces.end(), [](const piece& a, const piece& b) {
        return a.power > b.power;
    });
    while (!pieces.empty() && pieces.back().power == 0)
        pieces.pop_back();
}

//! Adds `b` to `a` if it is part of it. True also if it is only `a`'s doing.
bool absorb(spectrogram& block, piece& a, const piece& b, bool has_images)
{
    const pair both{ block, a, b };
    if (a.reach.distance(b.reach) > block.gap + 3 * both.slack)
        return false;
    if (both.is_during() &&
        (both.is_distortion() ||
         (has_images && alike * b.power < a.power && both.correlation() > 0)))
        return true;

    const bool is_sequel = both.is_sequel() || both.is_sweep();
    if (is_sequel || both.is_companion()) {
        a.brief_parts.insert(
            a.brief_parts.end(), b.brief_parts.begin(), b.brief_parts.end());
        // A faint companion's ends are the less certain.
        if (is_sequel || a.power < alike * b.power)
            add_rows(a, b, both.span);
        if (a.power < distortion * b.power)
            a.bins = a.bins.joined(b.bins);
    } else if (!both.is_during() || !(both.is_flank() || both.is_sideband())) {
        return both.is_during() && both.is_splatter();
    }
    // What has wrapped round the band's edge would spoil the centre and the width.
    if (2 * a.core.distance(b.core) < block.scale.bins)
        add_power(a, b);
    return true;
}

//! Adds to `a` the tones within \p hertz that it hands over to, or takes over from.
void join_tones(spectrogram& block, piece& a, std::vector<piece>& pieces, double hertz)
{
    // Far apart, unequal tones are more likely two signals that meet by chance.
    const bool is_close = hertz <= max_uneven_shift_hertz;
    const double limit = std::min(hertz / block.scale.bin_hertz, block.scale.bins / 2.0);
    const auto is_next = [&](const piece& b) {
        if (b.tones.size() == 0 || a.tones.distance(b.tones) >= limit)
            return false;
        const pair both{ block, a, b };
        return !both.has_same_rows() &&
               (both.hands_over(is_close ? max_tilt : 2) ||
                (is_close && both.is_during() && both.takes_turns()));
    };
    while (a.tones.size() > 0) {
        const auto b = std::find_if(pieces.begin(), pieces.end(), is_next);
        if (b == pieces.end())
            return;
        // At one level, the joined envelope can be compared with further tones.
        const double gain = a.envelope.level() / b->envelope.level();
        for (float& value : b->envelope.values)
            value *= gain;
        a.tones = a.tones.joined(b->tones);
        a.bins = a.bins.joined(b->bins);
        add_rows(a, *b, block.scale.span_rows());
        add_power(a, *b);
        *b = {};
    }
}

} // namespace

void join_pieces(spectrogram& block, std::vector<piece>& pieces)
{
    const int span = block.scale.span_rows();
    for (piece& each : pieces) {
        mark_rises(each, span);
        const double tone_bins = block.scale.tone_bins(each.rows.size());
        each.tones = each.core.size() <= tone_bins ? each.core : range{};
        if (each.rows.size() <= 8 * span)
            each.brief_parts = { { { each.rows, each.core }, each.power } };
    }
    sort_and_prune(pieces);

    // The nearest first, as a tone on the next channel may change at the same moment.
    for (int step = 12; step >= 0; --step)
        for (piece& each : pieces)
            join_tones(block, each, pieces, max_shift_hertz / std::exp2(step / 2.0));
    sort_and_prune(pieces);

    // A joined signal may reach pieces that its parts did not.
    constexpr int max_passes = 8;
    for (int pass = 0; pass < max_passes; ++pass) {
        const std::size_t count = pieces.size();
        for (std::size_t b = 1; b < count; ++b)
            for (std::size_t a = 0, rank = 0; a < b && pieces[b].power > 0; ++a)
                if (pieces[a].power > 0 &&
                    absorb(block, pieces[a], pieces[b], rank++ < max_imaged))
                    pieces[b].power = 0;
        sort_and_prune(pieces);
        if (pieces.size() == count)
            break;
    }
}

} // namespace gr::gpudsp::scan
