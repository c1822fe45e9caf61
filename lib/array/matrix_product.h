// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "iq.h"
#include <array>

namespace gr::gpudsp {

//! A tile of the matrix, whose ports fit in a kernel's arguments.
struct matrix_job {
    static constexpr int max_inputs = 64, max_outputs = 8;
    const iq* weights;
    int pitch;
    std::size_t count;
    bool adds; //!< The outputs hold the sums of the inputs before these.
    int inputs = 0, outputs = 0;
    std::array<const iq*, max_inputs> in{};
    std::array<iq*, max_outputs> out{};
};

void run_on_cpu(const matrix_job& job);
void run_on_cuda(const matrix_job& job, dev::stream& stream);

} // namespace gr::gpudsp
