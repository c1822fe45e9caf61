// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/bank_jobs.h"
#include "channel/channel_jobs.h"
#include <cstring>

namespace gr::gpudsp::channel {

// Sums as many groups of `4 Quads` branches as fit from \p col on. Returns their end.
template <int Quads>
[[gnu::always_inline]] static inline int
sum_branches(const filter_branches& job, int row, int col, iq* out)
{
    using quad = float __attribute__((vector_size(4 * sizeof(iq))));
    for (; col + 4 * Quads <= job.cols; col += 4 * Quads) {
        std::int64_t first = job.first + std::int64_t{ row } * job.step + col;
        const float* taps = job.taps + col;
        quad sums[Quads]{};
        for (int t = 0; t < job.length; ++t, first += job.cols, taps += job.cols) {
            const iq* in = (first < 0 ? job.in.past_end : job.in.fresh) + first;
            iq seam[4 * Quads];
            if (first < 0 && first > -4 * Quads) {
                for (int i = 0; i < 4 * Quads; ++i)
                    seam[i] = job.in[first + i];
                in = seam;
            }
            for (std::size_t q = 0; q < Quads; ++q) {
                const float* h = taps + 4 * q;
                quad x;
                std::memcpy(&x, in + 4 * q, sizeof x);
                sums[q] += x * quad{ h[0], h[0], h[1], h[1], h[2], h[2], h[3], h[3] };
            }
        }
        for (std::size_t q = 0; q < Quads; ++q) {
            const quad sum = sums[q];
            std::memcpy(out + col + 4 * q, &sum, sizeof sum);
        }
    }
    return col;
}

GPUDSP_VECTORIZE static void filter_rows(const filter_branches& job)
{
    iq* out = job.out;
    for (int row = 0; row < job.rows; ++row, out += job.cols) {
        int col = sum_branches<1>(job, row, sum_branches<4>(job, row, 0, out), out);
        for (; col < job.cols; ++col)
            out[col] = job.filtered(row, col);
        std::rotate(out, out + job.branch_at(row, 0), out + job.cols);
    }
}

void run_on_cpu(const filter_branches& job) { filter_rows(job); }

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
                const float power = norm(x[i]);
                out[i] = formula::angle{}(x[i] * conj(before[i]));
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
