// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/burst_tracker.h"
#include <algorithm>

namespace gr::gpudsp {

// Detections at most this many bins apart belong together.
static constexpr int near_bins = 2;

burst_tracker::burst_tracker(int bins,
                             int min_rows,
                             int max_gap,
                             std::function<void(const burst&)> finished)
    : d_min_rows(min_rows),
      d_max_gap(max_gap),
      d_finished(std::move(finished)),
      d_bins(bins)
{
}

void burst_tracker::add_row(const float* excess)
{
    const float* end = excess + d_bins.size();
    const auto is_hit = [](float cell) { return cell > 0; };
    for (const float* run = std::find_if(excess, end, is_hit); run != end;) {
        const float* run_end = std::find_if_not(run, end, is_hit);
        add_run(excess,
                static_cast<int>(run - excess),
                static_cast<int>(run_end - excess) - 1);
        run = std::find_if(run_end, end, is_hit);
    }
    finish_before(d_row - d_max_gap);
    ++d_row;
}

void burst_tracker::add_run(const float* excess, int low, int high)
{
    const float strongest = *std::max_element(excess + low, excess + high + 1);
    std::uint64_t own = 0;
    const int last_bin = static_cast<int>(d_bins.size()) - 1;
    for (int bin = std::max(low - near_bins, 0);
         bin <= std::min(high + near_bins, last_bin);
         ++bin) {
        const latest_hit hit = d_bins[bin];
        if (hit.burst == 0 || hit.burst == own || hit.row < d_row - d_max_gap - 1)
            continue;
        if (own != 0) // The older one is kept, which is usually the one with more bins.
            merge(std::min(own, hit.burst), std::max(own, hit.burst));
        own = own == 0 ? hit.burst : std::min(own, hit.burst);
    }
    if (own == 0)
        d_open[own = d_next_burst++] = { d_row, d_row, low, high, strongest };

    burst& joined = d_open[own];
    joined = { joined.first_row,
               d_row,
               std::min(joined.low_bin, low),
               std::max(joined.high_bin, high),
               std::max(joined.excess, strongest) };
    std::fill(d_bins.begin() + low, d_bins.begin() + high + 1, latest_hit{ d_row, own });
}

void burst_tracker::merge(std::uint64_t kept, std::uint64_t absorbed)
{
    const burst other = d_open.extract(absorbed).mapped();
    burst& own = d_open[kept];
    own = { std::min(own.first_row, other.first_row),
            std::max(own.last_row, other.last_row),
            std::min(own.low_bin, other.low_bin),
            std::max(own.high_bin, other.high_bin),
            std::max(own.excess, other.excess) };
    for (int bin = other.low_bin; bin <= other.high_bin; ++bin)
        if (d_bins[bin].burst == absorbed)
            d_bins[bin].burst = kept;
}

void burst_tracker::finish_before(std::int64_t row)
{
    for (auto open = d_open.begin(); open != d_open.end();) {
        const burst found = open->second;
        open = found.last_row < row ? d_open.erase(open) : std::next(open);
        if (found.last_row < row && found.last_row - found.first_row + 1 >= d_min_rows)
            d_finished(found);
    }
}

void burst_tracker::finish_all()
{
    finish_before(d_row);
    std::fill(d_bins.begin(), d_bins.end(), latest_hit{});
    d_row = 0;
}

} // namespace gr::gpudsp
