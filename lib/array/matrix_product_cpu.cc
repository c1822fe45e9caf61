// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/matrix_product.h"
#include "vectorize.h"

namespace gr::gpudsp {
namespace {

constexpr std::size_t segment = 512; // One segment of every port stays in the cache.

GPUDSP_VECTORIZE void add_weighted(const float* __restrict in,
                                   std::complex<float> weight,
                                   std::size_t count,
                                   float* __restrict out)
{
    const float re = weight.real(), im = weight.imag();
    for (std::size_t i = 0; i < 2 * count; i += 2) {
        out[i] += in[i] * re - in[i + 1] * im;
        out[i + 1] += in[i + 1] * re + in[i] * im;
    }
}

} // namespace

void run_on_cpu(const matrix_job& job)
{
    for (std::size_t first = 0; first < job.count; first += segment) {
        const std::size_t count = std::min(segment, job.count - first);
        for (int row = 0; row < job.outputs; ++row) {
            auto* out = reinterpret_cast<float*>(job.out[row] + first);
            if (!job.adds)
                std::fill_n(out, 2 * count, 0.0F);
            for (int col = 0; col < job.inputs; ++col)
                add_weighted(reinterpret_cast<const float*>(job.in[col] + first),
                             job.weights[row * job.pitch + col],
                             count,
                             out);
        }
    }
}

} // namespace gr::gpudsp
