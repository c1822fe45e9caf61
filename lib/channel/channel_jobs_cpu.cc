// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/channel_jobs.h"
#include "vectorize.h"

namespace gr::gpudsp::channel {

// By value, so that the compiler knows that no store changes the job.
template <class Job>
GPUDSP_VECTORIZE __attribute__((flatten)) static void
for_each_cell(const Job job, int rows, int cols)
{
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col)
            job(row, col);
}

// detect_job for FM and a whole hop, but along the rows of memory, which vectorizes.
GPUDSP_VECTORIZE static void detect_fm(const detect_job job, int hop)
{
    constexpr unsigned lanes = 128;
    for (unsigned first = 0; first < job.sums.cols; first += lanes) {
        const unsigned count = std::min(lanes, job.sums.cols - first);
        float p[lanes]{}, pp[lanes]{};
        for (int row = hop * job.hop; row < (hop + 1) * job.hop; ++row) {
            const auto* x = job.in + row * job.sums.cols + first;
            const auto* before =
                row > 0 ? x - job.sums.cols
                        : job.earlier + (job.lag - 1) * job.sums.cols + first;
            float* out = &job.baseband(job.first_hop * job.hop + row, first);
            for (std::size_t i = 0; i < count; ++i) {
                const float power = formula::power{}(x[i]);
                out[i] = formula::angle{}(formula::conjugate_product{}(x[i], before[i]));
                p[i] += power;
                pp[i] += power * power;
            }
        }
        for (unsigned i = 0; i < count; ++i) {
            moments& sum = job.sums(job.first_hop + hop, first + i);
            sum.p = p[i];
            sum.pp = pp[i];
            sum.spike = 0;
        }
    }
}

static void for_each_cell(const detect_job& job, int rows, int cols)
{
    for (int row = 0; row < rows; ++row) {
        const bool is_whole = (row + 1) * job.hop <= job.items;
        if (is_whole)
            detect_fm(job, row);
        for (int col = 0; col < cols; ++col)
            if (!is_whole || job.filters[col].is_am)
                job(row, col);
    }
}

void run_on_cpu(const grid_job& job)
{
    std::visit([&](const auto& each) { for_each_cell(each, job.rows, job.cols); },
               job.each);
}

} // namespace gr::gpudsp::channel
