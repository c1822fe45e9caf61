// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "integers.h"

namespace gr::gpudsp {

//! y += alpha (x - y) down each of `width` columns. Complex items are two columns each.
struct single_pole_job {
    //! A GPU takes this many floats at a time, or one tile's rows if that is more.
    static constexpr std::size_t round_floats = std::size_t{ 1 } << 25;
    //! The fewest rows in a tile.
    static constexpr std::size_t tile_rows = 136;

    const float* in;
    float* out;
    std::size_t rows;
    int width;
    double alpha;
    double* state;   //!< The last output of each column.
    double* carries; //!< For a GPU: a value for each column of each tile of a round.
};

void run_on_cpu(const single_pole_job& job);
void run_on_cuda(const single_pole_job& job, dev::stream& stream);

} // namespace gr::gpudsp
