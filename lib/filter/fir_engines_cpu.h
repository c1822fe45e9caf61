// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The CPU's engines. fir_methods() says which of them suits a shape.

#include "filter/fir_engine.h"

namespace gr::gpudsp {

//! Direct form with many outputs in a vector: for short sub-filters.
std::unique_ptr<fir_engine> make_tiled_cpu(const fir_design& design);

//! Direct form with one dot product per output.
std::unique_ptr<fir_engine> make_direct_cpu(const fir_design& design);

std::unique_ptr<fir_engine> make_spectral_cpu(const fir_design& design, int transform);

} // namespace gr::gpudsp
