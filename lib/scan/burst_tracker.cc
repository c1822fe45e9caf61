// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/burst_tracker.h"
#include <tuple>

namespace gr::gpudsp::scan {

static constexpr int none = -1;

// For each signal, its track. The most alike are paired first.
static std::vector<int>
match(std::vector<track>& open, const std::vector<piece>& signals, range own, int gap)
{
    constexpr double max_change = 3; // Of a log: a newcomer that differs more is another.
    std::vector<std::tuple<double, int, int>> pairs;
    for (int s = 0; s < static_cast<int>(signals.size()); ++s)
        for (int t = 0; t < static_cast<int>(open.size()); ++t) {
            const piece& now = signals[s];
            const track& then = open[t];
            if (now.reach.distance(then.reach) > gap || now.core.distance(then.core) > 0)
                continue;
            const double change = std::abs(std::log(now.power / then.power)) +
                                  std::log(1.0 * now.core.joined(then.core).size() /
                                           std::min(now.core.size(), then.core.size()));
            if (change < max_change || now.area.rows.begin < own.begin)
                pairs.emplace_back(change, s, t);
        }
    std::sort(pairs.begin(), pairs.end());

    std::vector<int> tracks(signals.size(), none);
    std::vector<bool> is_taken(open.size());
    for (const auto& [change, s, t] : pairs)
        if (tracks[s] == none && !is_taken[t]) {
            tracks[s] = t;
            is_taken[t] = true;
        }
    // Two tracks may prove to be parts of one signal. Messages name it by its start.
    for (const auto& [change, s, t] : pairs)
        if (track& part = open[t];
            !is_taken[t] && change < max_change && part.announced == 0 &&
            part.power < 4 * signals[s].power && signals[s].power < 4 * part.power) {
            track& whole = open[tracks[s]];
            whole.start =
                whole.announced > 0 ? whole.start : std::min(whole.start, part.start);
            whole.spectrum.add(part.spectrum);
            part.is_doubtful = is_taken[t] = true;
            part.reach = { -gap, -gap - 1 };
        }
    // One that began in the last block's rows was part of a track there.
    for (const auto& [change, s, t] : pairs)
        if (tracks[s] == none && signals[s].area.rows.begin < own.begin &&
            open[t].reach.size() >= 0)
            tracks[s] = t;
    return tracks;
}

void extend_tracks(std::vector<track>& open,
                   const std::vector<piece>& signals,
                   std::int64_t first_row,
                   range own,
                   int gap)
{
    const std::vector<int> tracks = match(open, signals, own, gap);
    std::vector<bool> is_seen(open.size() + signals.size());
    const auto origin = static_cast<double>(first_row);
    for (std::size_t index = 0; index < signals.size(); ++index) {
        const piece& signal = signals[index];
        const bool counts = signal.own.sum() > 0;
        std::size_t at = tracks[index];
        if (tracks[index] == none) {
            if (!counts)
                continue;
            at = open.size();
            track& fresh = open.emplace_back();
            fresh.start = origin + signal.start;
            fresh.is_doubtful =
                signal.area.rows.begin < own.begin && signal.area.rows.end > own.end;
            fresh.was_on_at_start = first_row + signal.reach.begin <= gap;
        }
        track& whole = open[at];
        whole.is_doubtful = whole.is_doubtful && tracks[index] == none;
        if (signal.area.rows.end > own.begin)
            whole.end = std::max(whole.end, origin + signal.end);
        whole.peak = std::max(whole.peak, signal.peak);
        if (counts)
            whole.spectrum.add(signal.own);
        const bool is_first = !is_seen[at];
        whole.core = is_first ? signal.core : whole.core.joined(signal.core);
        whole.reach = is_first ? signal.reach : whole.reach.joined(signal.reach);
        whole.power = is_first ? signal.power : whole.power;
        whole.overloads = whole.overloads || signal.overloads;
        is_seen[at] = true;
    }
}

} // namespace gr::gpudsp::scan
