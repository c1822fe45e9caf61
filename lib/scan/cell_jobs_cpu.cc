// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/cell_jobs.h"

namespace gr::gpudsp::scan {

void run_on_cpu(const cell_job& job)
{
    // By value, so that the compiler knows that no store changes the job.
    std::visit(
        [](const auto each) {
            for (int row = 0; row < each.rows; ++row)
                for (int col = 0; col < each.cols; ++col)
                    each(row, col);
        },
        job);
}

void run_on_cpu(const sum_job& shared)
{
    const sum_job job = shared;
    std::fill_n(job.out, job.by_row ? job.rows : job.bins, line_sum{});
    for (int row = 0; row < job.rows; ++row)
        if (job.by_row) {
            line_sum sum{};
            for (int bin = 0; bin < job.bins; ++bin)
                sum.add(job.cell(row, bin));
            job.out[row] = sum;
        } else {
            for (int bin = 0; bin < job.bins; ++bin)
                job.out[bin].add(job.cell(row, bin));
        }
}

} // namespace gr::gpudsp::scan
