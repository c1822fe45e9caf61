// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The engines that weigh as they transform. They take only jobs with weights, and each is
// null for a size that it cannot take.

#include "array/fourier.h"

namespace gr::gpudsp {

std::unique_ptr<fourier_engine> make_short_fourier_cuda(const fourier_design& design);
std::unique_ptr<fourier_engine> make_tiled_fourier_cuda(dev::device& gpu,
                                                        const fourier_design& design);
std::unique_ptr<fourier_engine> make_chirp_fourier_cuda(dev::device& gpu,
                                                        const fourier_design& design);

} // namespace gr::gpudsp
