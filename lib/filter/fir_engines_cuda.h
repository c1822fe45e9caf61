// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The GPU's engines. fir_methods() says which of them suits a shape.

#include "filter/fir_engine.h"

namespace gr::gpudsp {

//! One branch, no decimation, at most this many taps.
constexpr int max_tiled_taps = 64;
std::unique_ptr<fir_engine> make_tiled_cuda(const fir_design& design);

std::unique_ptr<fir_engine> make_direct_cuda(dev::device& gpu, const fir_design& design);

//! The fused kernel hops by multiples of this, so that it moves whole cache lines.
constexpr int fused_hop_multiple = 32;
//! The transform sizes of the fused kernel that the GPU has the shared memory for.
std::vector<int> fused_transforms(dev::device& gpu, const fir_shape& shape);
std::unique_ptr<fir_engine>
make_fused_cuda(dev::device& gpu, const fir_design& design, int transform);

std::unique_ptr<fir_engine>
make_spectral_cuda(dev::device& gpu, const fir_design& design, int transform);

} // namespace gr::gpudsp
