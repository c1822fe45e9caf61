// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// How the CPU engines read and write samples. A complex value is two floats.

#include "filter/fir_engine.h"

namespace gr::gpudsp {

//! Floats per value.
constexpr int width_of(sample_type type)
{
    return type == sample_type::complex64 ? 2 : 1;
}

//! Values that start \p stride floats apart.
template <class Float>
struct strided {
    Float* data;
    int stride;
};

//! Converts input samples `first + i step` for i < \p count; missing ones are zero.
void read_samples(const fir_job& job,
                  sample_type type,
                  std::int64_t first,
                  int step,
                  std::int64_t count,
                  strided<float> to);

//! Writes a branch's outputs of \p count cycles, rotated, except those outside the job.
void write_samples(const fir_job& job,
                   sample_type type,
                   std::int64_t first_cycle,
                   int branch,
                   std::int64_t count,
                   strided<const float> from);

//! The unit phasor of a rotation's phase.
std::complex<double> phasor_of(std::uint64_t phase);

} // namespace gr::gpudsp
