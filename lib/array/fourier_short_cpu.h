// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "array/fourier.h"

namespace gr::gpudsp {

//! The prime factors of the size are at most lane_fft::max_prime.
std::unique_ptr<fourier_engine> make_short_fourier_cpu(const fourier_design& design);

} // namespace gr::gpudsp
