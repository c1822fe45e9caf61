// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Work of which one function, compiled for both back ends, computes any single cell.

#include "device/backend.h"
#include "vectorize.h"

namespace gr::gpudsp {

//! Calls `each(row, col)` for every cell, in any order.
template <class Each>
struct grid_job {
    Each each;
    int rows, cols;
};

// By value, so that the compiler knows that no store changes the job. A job with a faster
// loop of its own overloads this.
template <class Each>
GPUDSP_VECTORIZE __attribute__((flatten)) static void run_on_cpu(const grid_job<Each> job)
{
    for (int row = 0; row < job.rows; ++row)
        for (int col = 0; col < job.cols; ++col)
            job.each(row, col);
}

//! Defined in for_each.cuh, where GPUDSP_GRID_JOB instantiates it.
template <class Each>
void run_on_cuda(const grid_job<Each>& job, dev::stream& stream);

template <class Each>
void for_each(const Each& each, int rows, int cols, dev::stream& stream)
{
    if (rows > 0 && cols > 0)
        run_job(grid_job<Each>{ each, rows, cols }, stream);
}

/*!
 * Calls `each.write(frame, row, col, each.read(frame, row, col))` for every cell, in
 * tiles: for jobs whose reads run along the rows in memory, and writes along the columns.
 */
template <class Each>
struct transposing_job {
    Each each;
    int frames, rows, cols;
};

template <class Each>
void run_on_cpu(const transposing_job<Each> job)
{
    constexpr int strip = 64 / sizeof(job.each.read(0, 0, 0)); // It fills a cache line.
    for (int frame = 0; frame < job.frames; ++frame)
        for (int top = 0; top < job.rows; top += strip)
            for (int col = 0; col < job.cols; ++col)
                for (int row = top; row < std::min(top + strip, job.rows); ++row)
                    job.each.write(frame, row, col, job.each.read(frame, row, col));
}

template <class Each>
void run_on_cuda(const transposing_job<Each>& job, dev::stream& stream);

template <class Each>
void for_each_transposed(
    const Each& each, int frames, int rows, int cols, dev::stream& stream)
{
    run_job(transposing_job<Each>{ each, frames, rows, cols }, stream);
}

} // namespace gr::gpudsp
