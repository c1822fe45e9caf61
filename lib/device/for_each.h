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

} // namespace gr::gpudsp
