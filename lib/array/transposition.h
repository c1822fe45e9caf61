// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "integers.h"

namespace gr::gpudsp {

//! \p Cell is an integer of the elements' size, so that every bit pattern passes.
template <class Cell>
struct transposition_job {
    const Cell* in;
    Cell* out;
    std::size_t frames;
    int rows, cols;
};

template <class Cell>
void run_on_cpu(const transposition_job<Cell>& job)
{
    constexpr std::size_t side = 64 / sizeof(Cell); // A tile's rows are cache lines.
    const std::size_t rows = job.rows, cols = job.cols;
    for (std::size_t first = 0; first < job.frames * rows * cols; first += rows * cols)
        for (std::size_t top = 0; top < rows; top += side)
            for (std::size_t col = 0; col < cols; ++col)
                for (std::size_t row = top; row < std::min(top + side, rows); ++row)
                    job.out[first + col * rows + row] = job.in[first + row * cols + col];
}

//! Defined for 32 and 64 bits.
template <class Cell>
void run_on_cuda(const transposition_job<Cell>& job, dev::stream& stream);

} // namespace gr::gpudsp
