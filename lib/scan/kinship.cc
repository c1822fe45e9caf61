// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/kinship.h"

namespace gr::gpudsp::scan {
namespace {

constexpr double max_shift_hertz = 200e3; // Between the tones of FSK.
constexpr double alike = 4;               // Widths or powers within this factor.
constexpr double max_fade = 300;          // 25 dB.
constexpr double distortion = 100; // 20 dB: an overloaded receiver's debris lies lower.
constexpr int max_imaged = 8;      // Only the strongest signals have visible images.

double middle(range bins) { return (bins.begin + bins.end - 1) / 2.0; }
bool is_within(double a, double b, double factor)
{
    return a < factor * b && b < factor * a;
}

//! A signal `a` and a weaker one `b`.
struct pair {
    const spectrogram& rows;
    const piece &a, &b;
    const int span = rows.scale.span_rows();
    const int slack = span + std::max(a.blur, b.blur); //!< How well ends are known.

    bool starts_together() const
    {
        return a.reach.begin > 0 && std::abs(a.start - b.start) <= slack;
    }
    bool ends_together() const
    {
        return a.reach.end < rows.rows() && std::abs(a.end - b.end) <= slack;
    }
    bool has_same_rows() const
    {
        return std::abs(a.start - b.start) <= slack && std::abs(a.end - b.end) <= slack;
    }
    //! As has_same_rows(), but not merely because both fill the block.
    bool is_keyed_together() const
    {
        return has_same_rows() && (starts_together() || ends_together());
    }
    bool is_during() const
    {
        return b.area.rows.within(a.area.rows.widened(slack + span)) == b.area.rows;
    }

    bool is_nested() const
    {
        return a.core.holds(middle(b.core)) || b.core.holds(middle(a.core));
    }
    bool is_touching() const { return a.area.bins.distance(b.area.bins) <= 2; }

    //! 1 if the envelopes rise and fall together, -1 if by turns, else 0.
    int correlation() const
    {
        const range shared = a.rises.extent().within(b.rises.extent()).widened(-span);
        if (shared.size() <= 0)
            return 0;
        double sum = 0;
        for (int row = shared.begin; row < shared.end; ++row)
            sum += a.rises.at(row) * b.rises.at(row);
        const double chance =
            std::sqrt(rows.scale.looks / rows.scale.looks_in(shared.size(), 1));
        const double limit = shared.size() * std::max(0.3, 4 * chance);
        return sum > limit ? 1 : sum < -limit ? -1 : 0;
    }

    //! The next pulse, the rest of a fade, or the next part of a sweep.
    bool is_sequel(int gap) const
    {
        const int pause = a.area.rows.distance(b.area.rows);
        if (pause < -slack || pause > std::max(gap, slack))
            return false;
        const bool is_same_band =
            is_nested() && is_within(a.core.size() + 2, b.core.size() + 2, alike);
        if (pause > slack)
            return is_same_band && a.power < alike * b.power;
        // A change of gain alters the power, and a change of noise the peak.
        return (is_same_band &&
                (a.power < max_fade * b.power || a.peak < max_fade * b.peak)) ||
               (a.core.distance(b.core) <= 2 + a.core.joined(b.core).size() / 8 &&
                a.power < alike * b.power);
    }

    //! A carrier and its modulation, the two sides of a dip, or the tones of FSK.
    bool is_companion() const
    {
        return (has_same_rows() && is_nested()) ||
               (is_keyed_together() && is_touching() && a.power < distortion * b.power) ||
               (a.core.distance(b.core) * rows.scale.bin_hertz <= max_shift_hertz &&
                correlation() < 0);
    }

    //! The most that `a` can put in `b`'s bins: hard keying falls as 1 / offset squared.
    double sideband_limit() const
    {
        const double offset =
            std::abs(std::remainder(middle(a.core) - middle(b.core), rows.scale.bins));
        const double near = std::max(offset - b.core.size() / 2.0, a.core.size() / 2.0);
        return 0.1 * a.power * a.core.size() * b.core.size() /
               (near * (near + b.core.size()));
    }

    bool is_click() const
    {
        return b.area.rows.size() <= 3 * span + 2 * b.blur &&
               b.power < alike * sideband_limit();
    }

    //! Whether `b` lies in `a`'s band, or is a trace at its edge, as a peak of FM leaves.
    bool is_flank() const
    {
        if (b.core.size() > a.area.bins.size())
            return false;
        return a.area.bins.holds(middle(b.core))
                   ? alike * b.power < a.power
                   : a.area.bins.distance(b.core) <= 3 + a.core.size() / 16 &&
                         distortion * b.spectrum.sum() < a.spectrum.sum();
    }

    bool is_distortion() const
    {
        return a.overloads &&
               (distortion * b.peak < a.peak ||
                (alike * b.power < a.power &&
                 (has_same_rows() || starts_together() || ends_together())));
    }
};

// Modulation puts the same power on both sides of a signal's centre.
bool is_sideband(spectrogram& rows, const pair& both)
{
    const piece &a = both.a, &b = both.b;
    if (b.power > both.sideband_limit() &&
        !(both.is_keyed_together() && 2 * b.power < a.power))
        return false;
    const int twice_centre = static_cast<int>(std::lround(2 * a.spectrum.centre()));
    const range mirror{ twice_centre - b.core.end + 1, twice_centre - b.core.begin + 1 };
    return is_within(rows.excess({ b.area.rows, mirror.within(rows.whole().bins) }),
                     rows.excess({ b.area.rows, b.core }),
                     alike);
}

void mark_rises(piece& signal, int span)
{
    const auto& values = signal.envelope.values;
    signal.rises = { signal.envelope.first, smoothed(values, 2 * span) };
    for (std::size_t row = 0; row < values.size(); ++row)
        signal.rises.values[row] = values[row] > signal.rises.values[row] ? 1 : -1;
}

void add_power(piece& whole, const piece& part)
{
    whole.spectrum.add(part.spectrum, 1);
    whole.core = whole.spectrum.core();
    whole.power = whole.spectrum.sum() / whole.area.rows.size();
    whole.peak = std::max(whole.peak, part.peak);
}

void add_rows(piece& whole, const piece& part, int span)
{
    whole.area.rows = whole.area.rows.joined(part.area.rows);
    whole.reach = whole.reach.joined(part.reach);
    whole.start = std::min(whole.start, part.start);
    whole.end = std::max(whole.end, part.end);
    whole.envelope.add(part.envelope, 1);
    mark_rises(whole, span);
}

void remove_empty(std::vector<piece>& pieces)
{
    pieces.erase(std::remove_if(pieces.begin(),
                                pieces.end(),
                                [](const piece& each) { return each.power == 0; }),
                 pieces.end());
    std::stable_sort(pieces.begin(), pieces.end(), [](const piece& a, const piece& b) {
        return a.power > b.power;
    });
}

} // namespace

std::vector<piece>
join_pieces(const spectrogram& rows, std::vector<piece> pieces, int gap)
{
    constexpr int max_passes =
        4; // A joined signal may reach pieces that its parts did not.
    const int span = rows.scale.span_rows();
    for (piece& each : pieces)
        mark_rises(each, span);
    remove_empty(pieces);
    for (int pass = 0; pass < max_passes; ++pass) {
        const std::size_t count = pieces.size();
        for (auto b = pieces.begin(); b != pieces.end(); ++b)
            for (auto a = pieces.begin(); a != b && b->power > 0; ++a) {
                const pair both{ rows, *a, *b };
                const bool is_sequel = a->power > 0 && both.is_sequel(gap);
                if (!is_sequel && !(a->power > 0 && both.is_companion()))
                    continue;
                // A faint companion's ends are the less certain.
                if (is_sequel || a->power < alike * b->power)
                    add_rows(*a, *b, span);
                a->area.bins = a->area.bins.joined(b->area.bins);
                add_power(*a, *b);
                b->power = 0;
            }
        remove_empty(pieces);
        if (pieces.size() == count)
            break;
    }
    return pieces;
}

void drop_products(spectrogram& rows, std::vector<piece>& signals)
{
    for (auto b = signals.begin(); b != signals.end(); ++b)
        for (auto a = signals.begin(); a != b && b->power > 0; ++a) {
            const pair both{ rows, *a, *b };
            if (a->power == 0 || !both.is_during())
                continue;
            const bool is_image = a - signals.begin() < max_imaged &&
                                  alike * b->power < a->power && both.correlation() > 0;
            if (is_image || both.is_distortion() || both.is_click()) {
                b->power = 0;
            } else if (both.is_flank() || is_sideband(rows, both)) {
                add_power(*a, *b);
                b->power = 0;
            }
        }
    remove_empty(signals);
}

} // namespace gr::gpudsp::scan
