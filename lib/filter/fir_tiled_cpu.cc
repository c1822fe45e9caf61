// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_engines.h"
#include "vectorize.h"
#include <algorithm>
#include <array>
#include <cstring>

namespace gr::gpudsp {
namespace {

constexpr int chunk = 512; // Cycles at a time, which stay in the first-level cache.

using lanes = float __attribute__((vector_size(32)));
using unaligned_lanes = float __attribute__((vector_size(32), aligned(4), may_alias));
constexpr std::ptrdiff_t lane_count = 8;
constexpr std::ptrdiff_t accumulators = 8; // Enough to cover a multiply-add's latency.
constexpr std::ptrdiff_t tile = lane_count * accumulators;

//! y[i] += sum of h[j h_stride] x[i - j width], for whole tiles of i.
GPUDSP_VECTORIZE void accumulate(float* y,
                                 std::ptrdiff_t count,
                                 const float* x,
                                 std::ptrdiff_t width,
                                 const float* h,
                                 std::ptrdiff_t h_stride,
                                 std::ptrdiff_t taps)
{
    for (std::ptrdiff_t i = 0; i < count; i += tile) {
        auto* out = reinterpret_cast<unaligned_lanes*>(y + i);
        lanes sums[accumulators]; // NOLINT(modernize-avoid-c-arrays): stays in registers.
#pragma GCC unroll 8
        for (int a = 0; a < accumulators; ++a)
            sums[a] = out[a];
        for (std::ptrdiff_t j = 0; j < taps; ++j) {
            const auto* in = reinterpret_cast<const unaligned_lanes*>(x + i - j * width);
#pragma GCC unroll 8
            for (int a = 0; a < accumulators; ++a)
                sums[a] += in[a] * h[j * h_stride];
        }
#pragma GCC unroll 8
        for (int a = 0; a < accumulators; ++a)
            out[a] = sums[a];
    }
}

/*!
 * Each sub-filter runs along its own sub-stream, where a real tap scales real and
 * imaginary parts alike. The two parts of complex taps are two such filters.
 */
class tiled_engine final : public fir_engine
{
public:
    explicit tiled_engine(const fir_design& design)
        : d_shape(design.shape),
          d_taps(design.taps),
          d_width(width_of(d_shape.input)),
          d_x((divide_up(d_shape.length, d_shape.decimation) + chunk) * std::size_t{ 2 })
    {
    }

    void run(const fir_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            for (std::int64_t first = 0; first < job.cycles; first += chunk)
                for (int branch = 0; branch < d_shape.branches; ++branch)
                    filter(job, first, branch);
        });
    }

private:
    void filter(const fir_job& job, std::int64_t first, int branch)
    {
        const std::int64_t count = std::min<std::int64_t>(chunk, job.cycles - first);
        const std::ptrdiff_t floats = round_up(count * d_width, tile);
        std::fill_n(d_by_real.begin(), floats, 0.0F);
        if (d_shape.complex_taps)
            std::fill_n(d_by_imaginary.begin(), floats, 0.0F);

        const std::ptrdiff_t decimation = d_shape.decimation;
        const std::int64_t newest =
            job.start + first * decimation + d_shape.delay(branch);
        for (int d = 0; d < std::min(d_shape.decimation, d_shape.length); ++d) {
            const std::ptrdiff_t taps = divide_up(d_shape.length - d, decimation);
            const std::int64_t oldest = newest - d - (taps - 1) * decimation;
            const strided<float> to{ d_x.data(), d_width };
            read_samples(job, d_shape.input, oldest, decimation, taps - 1 + count, to);
            const float* x = d_x.data() + (taps - 1) * d_width;
            const auto* h =
                reinterpret_cast<const float*>(&d_taps[branch * d_shape.length + d]);
            const std::ptrdiff_t step = 2 * decimation;
            accumulate(d_by_real.data(), floats, x, d_width, h, step, taps);
            if (d_shape.complex_taps)
                accumulate(d_by_imaginary.data(), floats, x, d_width, h + 1, step, taps);
        }

        if (d_shape.complex_taps)
            join_parts(count);
        const strided<const float> y{ d_by_real.data(), width_of(d_shape.output) };
        write_samples(job, d_shape.output, first, branch, count, y);
    }

    //! Leaves by_real + i by_imaginary in d_by_real.
    void join_parts(std::int64_t count)
    {
        if (d_width == 2) {
            for (std::int64_t i = 0; i < 2 * count; i += 2) {
                d_by_real[i] -= d_by_imaginary[i + 1];
                d_by_real[i + 1] += d_by_imaginary[i];
            }
        } else {
            for (std::int64_t i = count - 1; i >= 0; --i) {
                d_by_real[2 * i] = d_by_real[i];
                d_by_real[2 * i + 1] = d_by_imaginary[i];
            }
        }
    }

    const fir_shape d_shape;
    const std::vector<std::complex<float>> d_taps;
    const int d_width;
    std::vector<float> d_x;
    alignas(64) std::array<float, std::size_t{ 2 } * chunk> d_by_real{}, d_by_imaginary{};
};

} // namespace

std::unique_ptr<fir_engine> make_tiled_cpu(const fir_design& design)
{
    return std::make_unique<tiled_engine>(design);
}

} // namespace gr::gpudsp
