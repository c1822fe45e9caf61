// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/channel_jobs.h"

namespace gr::gpudsp::channel {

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

void run_on_cpu(const grid_job<detect_job>& job)
{
    for (int row = 0; row < job.rows; ++row) {
        const bool is_whole = (row + 1) * job.each.hop <= job.each.items;
        if (is_whole)
            detect_fm(job.each, row);
        for (int col = 0; col < job.cols; ++col)
            if (!is_whole || job.each.filters[col].is_am)
                job.each(row, col);
    }
}

} // namespace gr::gpudsp::channel
