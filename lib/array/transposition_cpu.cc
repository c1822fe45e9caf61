// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/transposition.h"

namespace gr::gpudsp {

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

template void run_on_cpu(const transposition_job<std::uint32_t>&);
template void run_on_cpu(const transposition_job<std::uint64_t>&);

} // namespace gr::gpudsp
