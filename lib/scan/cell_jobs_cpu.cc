// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/cell_jobs.h"

// Jobs are passed by value, so that the compiler knows that no store changes them.

namespace gr::gpudsp::scan {
namespace {

// With the columns innermost.
GPUDSP_VECTORIZE void pool(const pool_job job, int rows)
{
    for (int row = 0; row < rows; ++row) {
        float* __restrict sums = job.out + row * job.cols;
        std::fill_n(sums, job.cols, 0);
        for (int index = 0; index < job.depth(); ++index)
            for (int col = 0; col < job.cols; ++col)
                sums[col] += job.term(row, col, index);
        for (int col = 0; col < job.cols; ++col)
            sums[col] = job.mean(row, col, sums[col]);
    }
}

// Skips the many small boxes of a patch that has no tile above their threshold.
GPUDSP_VECTORIZE void list_seeds(const seed_job job, int rows, int cols)
{
    const seed_job::kind& first = job.kinds[0];
    std::vector<float> peaks(cols * seed_job::patch_cols + 1);
    for (int row = 0; row < rows; ++row) {
        std::fill(peaks.begin(), peaks.end(), 0);
        const int end = std::min((row + 1) * seed_job::patch_rows + 1, first.rows);
        for (int r = row * seed_job::patch_rows; r < end; ++r)
            for (int c = 0; c < first.cols; ++c)
                peaks[c] = std::max(peaks[c], first.tiles[r * first.cols + c]);
        for (int col = 0; col < cols; ++col) {
            const float* own = &peaks[col * seed_job::patch_cols];
            const float peak = *std::max_element(own, own + seed_job::patch_cols + 1);
            job(row, col, peak > first.threshold ? 0 : 1);
        }
    }
}

GPUDSP_VECTORIZE void sum_rows(const sum_job job)
{
    for (int row = 0; row < job.rows; ++row) {
        float power = 0, noise = 0, cells = 0, peak = 0;
#pragma omp simd reduction(+ : power, noise, cells) reduction(max : peak)
        for (int bin = 0; bin < job.bins; ++bin) {
            const line_sum term = job.term(row, bin);
            power += term.power;
            noise += term.noise;
            cells += term.cells;
            peak = term.peak > peak ? term.peak : peak;
        }
        job.out[row] = { power, noise, cells, peak, 0 };
    }
}

GPUDSP_VECTORIZE void sum_bins(const sum_job job)
{
    std::vector<float> power(job.bins), noise(job.bins), cells(job.bins), own(job.bins);
    for (int row = 0; row < job.rows; ++row)
#pragma omp simd
        for (int bin = 0; bin < job.bins; ++bin) {
            const line_sum term = job.term(row, bin);
            power[bin] += term.power;
            noise[bin] += term.noise;
            cells[bin] += term.cells;
            own[bin] += term.own;
        }
    for (int bin = 0; bin < job.bins; ++bin)
        job.out[bin] = { power[bin], noise[bin], cells[bin], 0, own[bin] };
}

} // namespace

void run_on_cpu(const grid_job<pool_job>& job) { pool(job.each, job.rows); }
void run_on_cpu(const grid_job<seed_job>& job)
{
    list_seeds(job.each, job.rows, job.cols);
}
void run_on_cpu(const sum_job& job) { job.by_row ? sum_rows(job) : sum_bins(job); }

} // namespace gr::gpudsp::scan
