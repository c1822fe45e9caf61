// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

namespace gr::gpudsp {

struct burst {
    std::int64_t first_row, last_row;
    int low_bin, high_bin;
    float excess; //!< The greatest power over the noise.
};

//! Joins detections that lie near each other, row after row, into bursts.
class burst_tracker
{
public:
    //! \p finished gets each completed burst of at least \p min_rows.
    burst_tracker(int bins,
                  int min_rows,
                  int max_gap,
                  std::function<void(const burst&)> finished);

    //! \p excess is positive at detections. Rows count from the last finish_all().
    void add_row(const float* excess);

    void finish_all();

private:
    struct latest_hit {
        std::int64_t row = -1;
        std::uint64_t burst = 0;
    };

    void add_run(const float* excess, int low, int high);
    void merge(std::uint64_t kept, std::uint64_t absorbed);
    void finish_before(std::int64_t row);

    const int d_min_rows, d_max_gap;
    const std::function<void(const burst&)> d_finished;
    std::vector<latest_hit> d_bins;
    std::map<std::uint64_t, burst> d_open;
    std::uint64_t d_next_burst = 1;
    std::int64_t d_row = 0;
};

} // namespace gr::gpudsp
