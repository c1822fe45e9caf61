// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/piece.h"
#include <list>
#include <set>
#include <tuple>

namespace gr::gpudsp::scan {

//! A transmission, over as many blocks of rows as it lasts.
struct track {
    double start = 0, end = 0; //!< In rows, from the first sample after a retune.
    curve spectrum;            //!< The power above the noise, summed over the rows.
    float peak = 0;
    double announced = 0; //!< Its length when it was last reported as active.
    bool was_on_at_start = false, is_carrier = false;
    bool is_doubtful = false; //!< Only one block, which it filled, shows it.
    bool is_absorbed = false; //!< By another track.
    bool is_sent = false;

    // As last seen.
    range core, reach;
    double power = 0;
    bool overloads = false;

    double length() const { return end - start; }
    bool meets(const piece& signal) const
    {
        return core.distance(signal.core) < 0 && reach.distance(signal.reach) < 0;
    }
    //! In power and in band, as a logarithm.
    double change_to(const piece& signal) const
    {
        const double narrower = std::min(core.size(), signal.core.size());
        return std::abs(std::log(signal.power / power)) +
               std::log(core.joined(signal.core).size() / narrower);
    }
};

/*!
 * Follows transmissions from one block of rows to the next. Blocks overlap, so a signal
 * near a boundary is seen in both, and each measures only its own rows.
 */
class burst_tracker
{
public:
    burst_tracker(spectrogram& block, int min_rows) : d_block(block), d_min_rows(min_rows)
    {
    }

    //! Adds the signals that are known to be on. They need less proof, or one near the
    //! threshold would come and go. If another hides it, it may still be on.
    void follow(std::vector<piece>& pieces)
    {
        constexpr double min_excess = 0.5, max_hidden_seconds = 1;
        const range rows = d_block.rows;
        for (track& signal : d_tracks) {
            const double start = signal.start - d_block.first_row;
            bool is_seen = false;
            for (piece& each : pieces)
                if (signal.meets(each) && each.core.size() < 4 * signal.core.size()) {
                    each.since = std::min(each.since, start);
                    is_seen = true;
                }
            if (is_seen || signal.reach.end + d_gap < 2 * d_block.margin)
                continue;
            const line_sum* lines = d_block.sum_rows({ rows, signal.core });
            line_sum total{};
            for (int row = 0; row < rows.end; ++row)
                total.add(lines[row]);
            const double ratio = total.power / total.noise;
            const double looks = d_scale.looks_in(rows.size(), signal.core.size());
            if (2.0 * total.cells < 1.0 * rows.size() * signal.core.size()) {
                const double hidden = d_block.first_row + rows.end - signal.end;
                if (hidden < d_scale.rows_in(max_hidden_seconds))
                    signal.reach.end = rows.end;
            } else if (ratio - 1 > std::max(min_excess, noise_excursion(looks))) {
                if (auto grown = grow(d_block, { rows, signal.core }, ratio))
                    pieces.emplace_back(std::move(*grown)).since = std::min(start, 0.0);
            }
        }
    }

    bool continues_overload(const piece& signal) const
    {
        return std::any_of(d_tracks.begin(), d_tracks.end(), [&](const track& each) {
            return each.overloads && each.power < 4 * signal.power && each.meets(signal);
        });
    }

    //! Adds each of the block's signals to its track, or to a new one.
    void extend(const std::vector<piece>& signals)
    {
        const std::vector<track*> tracks = match(signals);
        const range own = d_block.own;
        std::set<const track*> seen;
        for (std::size_t s = 0; s < signals.size(); ++s) {
            const piece& signal = signals[s];
            const bool is_new = !tracks[s], counts = signal.own.sum() > 0;
            if (is_new && !counts)
                continue;
            track& whole = is_new ? d_tracks.emplace_back() : *tracks[s];
            if (is_new) {
                whole.start = d_block.first_row + signal.start;
                whole.was_on_at_start = d_block.first_row + signal.reach.begin <= d_gap;
            }
            whole.is_doubtful = is_new && is_old(signal) && signal.rows.end > own.end;
            if (signal.rows.end > own.begin)
                whole.end = std::max(whole.end, d_block.first_row + signal.end);
            whole.peak = std::max(whole.peak, signal.peak);
            if (counts)
                whole.spectrum.add(signal.own);
            const bool is_first = seen.insert(&whole).second;
            whole.core = is_first ? signal.core : whole.core.joined(signal.core);
            whole.reach = is_first ? signal.reach : whole.reach.joined(signal.reach);
            whole.power = is_first ? signal.power : whole.power;
            whole.overloads = whole.overloads || signal.overloads;
        }
    }

    //! Due once for each block. Returns the transmissions that have ended.
    std::vector<track> end_block()
    {
        const bool is_last = d_block.repeated() == 0;
        const int dropped = d_block.rows.end - d_block.repeated();
        std::vector<track> ended;
        for (track& signal : std::exchange(d_tracks, {})) {
            const bool is_throughout = is_last && signal.was_on_at_start &&
                                       signal.reach.end + d_gap >= dropped &&
                                       2 * signal.length() > d_block.first_row + dropped;
            signal.is_carrier = is_throughout || is_long(signal.length());
            signal.reach = { -d_gap, signal.reach.end - dropped };
            if (!is_last && signal.reach.size() > 0)
                d_tracks.push_back(std::move(signal));
            else if (is_wanted(signal))
                ended.push_back(std::move(signal));
        }
        return ended;
    }

    //! The carriers that have been on for another second.
    std::vector<track*> announce()
    {
        std::vector<track*> active;
        for (track& signal : d_tracks)
            if (is_long(signal.length() - signal.announced) && is_wanted(signal)) {
                signal.announced = signal.length();
                active.push_back(&signal);
            }
        return active;
    }

private:
    //! For each signal, its track or null. The most alike are paired first.
    std::vector<track*> match(const std::vector<piece>& signals)
    {
        constexpr double max_change = 3; // A newcomer that differs more is another.
        std::vector<std::tuple<double, int, track*>> pairs;
        for (int s = 0; s < static_cast<int>(signals.size()); ++s)
            for (track& then : d_tracks) {
                const piece& now = signals[s];
                if (now.reach.distance(then.reach) > d_gap ||
                    now.core.distance(then.core) > 0)
                    continue;
                const double change = then.change_to(now);
                if (change < max_change || is_old(now))
                    pairs.emplace_back(change, s, &then);
            }
        std::stable_sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) {
            return std::get<0>(a) < std::get<0>(b);
        });

        std::vector<track*> tracks(signals.size());
        std::set<const track*> taken;
        for (const auto& [change, s, then] : pairs)
            if (!tracks[s] && taken.insert(then).second)
                tracks[s] = then;
        // Two tracks may prove to be parts of one signal. Messages name it by its start.
        for (const auto& [change, s, part] : pairs)
            if (change < max_change && part->announced == 0 &&
                is_within(part->power, signals[s].power, 4) &&
                taken.insert(part).second) {
                if (tracks[s]->announced == 0)
                    tracks[s]->start = std::min(tracks[s]->start, part->start);
                tracks[s]->spectrum.add(part->spectrum);
                part->is_absorbed = true;
            }
        // One that began in the last block's rows was part of a track there.
        for (const auto& [change, s, then] : pairs)
            if (!tracks[s] && is_old(signals[s]) && !then->is_absorbed)
                tracks[s] = then;
        d_tracks.remove_if([](const track& each) { return each.is_absorbed; });
        return tracks;
    }

    bool is_old(const piece& each) const { return each.rows.begin < d_block.own.begin; }
    bool is_long(double rows) const { return rows * d_scale.row_seconds > max_burst; }

    bool is_wanted(const track& signal) const
    {
        constexpr double max_drift = 10; // Of the DC spike over its floor.
        const curve& spectrum = signal.spectrum;
        const int zero = d_scale.bins / 2;
        const bool is_dc_spike =
            d_scale.has_zero &&
            ((signal.is_carrier && signal.was_on_at_start) || signal.peak < max_drift) &&
            std::abs(spectrum.centre() - zero) * d_scale.bin_hertz < dc_hertz &&
            spectrum.core().size() <= 2 * d_scale.noise_bandwidth + 0.5;
        const double rows = std::round(signal.length() + (d_scale.span - 1) / 2);
        return signal.announced > 0 ||
               (rows >= d_min_rows && !is_dc_spike && !signal.is_doubtful &&
                std::isfinite(spectrum.sum() / signal.length() * signal.peak));
    }

    static constexpr double max_burst = 1; //!< Seconds. A longer signal is a carrier.

    spectrogram& d_block;
    const resolution& d_scale = d_block.scale;
    const int d_min_rows, d_gap = d_block.gap;
    std::list<track> d_tracks; //!< Those that may go on.
};

} // namespace gr::gpudsp::scan
