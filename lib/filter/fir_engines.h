// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The engines of both back ends. fir_methods() says which of them suits a shape.

#include "filter/fir_engine.h"
#include <algorithm>

namespace gr::gpudsp {

//! Direct form with many outputs in a vector: for short sub-filters.
std::unique_ptr<fir_engine> make_tiled_cpu(const fir_design& design);
//! Direct form with one dot product per output.
std::unique_ptr<fir_engine> make_direct_cpu(const fir_design& design);
std::unique_ptr<fir_engine> make_spectral_cpu(const fir_design& design, int transform);

//! One branch, no decimation, at most this many taps.
constexpr int max_tiled_taps = 64;
std::unique_ptr<fir_engine> make_tiled_cuda(const fir_design& design);

//! Whether the direct engine gives up its sliding window, as for a ratio of 160/147.
inline bool goes_by_phases(const fir_shape& shape)
{
    return shape.staggered && shape.branches >= 8 && shape.decimation > 1 &&
           shape.decimation <= 4 * shape.branches &&
           shape.length <= std::min(12 * shape.decimation, 1024);
}
std::unique_ptr<fir_engine> make_direct_cuda(dev::device& gpu, const fir_design& design);

//! Rounded up, so that the fused kernel moves whole cache lines.
inline int fused_overlap(const fir_shape& shape)
{
    return round_up(shape.polyphase_length() - 1, shape.decimation < 4 ? 32 : 8);
}
//! The sub-streams that one of its blocks transforms side by side, given the memory.
int fused_streams(const fir_shape& shape, int transform);
//! The transform sizes of the fused kernel that the GPU has the shared memory for.
std::vector<int> fused_transforms(dev::device& gpu, const fir_shape& shape);
std::unique_ptr<fir_engine>
make_fused_cuda(dev::device& gpu, const fir_design& design, int transform);

//! Whether the spectral engine multiplies its spectra as matrices, as for a bank.
inline bool multiplies_tiles(const fir_shape& shape)
{
    return shape.decimation > (shape.branches < 4 ? substreams_per_sum : 7);
}
std::unique_ptr<fir_engine>
make_spectral_cuda(dev::device& gpu, const fir_design& design, int transform);

// How the CPU's engines read and write samples. A complex value is two floats.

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
