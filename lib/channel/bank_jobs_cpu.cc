// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/bank_jobs.h"

namespace gr::gpudsp::bank {

template <class Job>
void run_on_cpu(const Job& job)
{
    const Job own = job; // The compiler knows that no write changes this copy.
    constexpr int strip = Job::transposes ? 8 : 1; // Rows that fill a cache line.
    for (int top = 0; top < own.rows; top += strip)
        for (int col = 0; col < own.cols; ++col)
            for (int row = top; row < std::min(top + strip, own.rows); ++row)
                own.write(row, col, own.read(row, col));
}

template void run_on_cpu(const cut_segments&);
template void run_on_cpu(const gather_bins&);
template void run_on_cpu(const mix_channels&);

} // namespace gr::gpudsp::bank
