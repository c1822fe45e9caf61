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

// Defined for 32 and 64 bits.
template <class Cell>
void run_on_cpu(const transposition_job<Cell>& job);
template <class Cell>
void run_on_cuda(const transposition_job<Cell>& job, dev::stream& stream);

} // namespace gr::gpudsp
