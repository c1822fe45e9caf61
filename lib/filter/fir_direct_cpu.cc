// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_engines.h"
#include <volk/volk.h>
#include <volk/volk_alloc.hh>
#include <algorithm>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

constexpr int chunk_samples = 8192; // Input that one round covers, and the cache holds.
constexpr int aligned_floats = 16;
constexpr int terms_in_a_row = 4096; // Longer sums are continued in double precision.

class direct_engine final : public fir_engine
{
public:
    explicit direct_engine(const fir_design& design)
        : d_shape(design.shape),
          d_width(width_of(d_shape.input)),
          d_pitch(round_up(d_shape.length, aligned_floats)),
          d_chunk(divide_up(chunk_samples, d_shape.decimation)),
          d_x(span(d_chunk) * d_width),
          d_y(d_chunk)
    {
        // Reversed, so that taps and samples run the same way. Each row is aligned:
        // VOLK 2.5 loads the taps of a complex dot product as aligned, even in its
        // unaligned version.
        d_real.resize(d_shape.branches * d_pitch);
        d_imaginary.resize(d_shape.complex_taps ? d_real.size() : 0);
        auto tap = design.taps.begin();
        for (std::ptrdiff_t row = 0; row < d_shape.branches * d_pitch; row += d_pitch) {
            for (std::ptrdiff_t k = row + d_shape.length - 1; k >= row; --k, ++tap) {
                d_real[k] = tap->real();
                if (d_shape.complex_taps)
                    d_imaginary[k] = tap->imag();
            }
        }
    }

    void run(const fir_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            for (std::int64_t first = 0; first < job.cycles; first += d_chunk)
                filter(job, first, std::min(d_chunk, job.cycles - first));
        });
    }

private:
    //! The samples that this many cycles depend on.
    std::int64_t span(std::int64_t cycles) const
    {
        return (cycles - 1) * d_shape.decimation + d_shape.last_delay() + d_shape.length;
    }

    //! Those samples as one array of floats: the input itself if it already is one.
    const float* samples(const fir_job& job, std::int64_t oldest, std::int64_t count)
    {
        if (d_shape.input != sample_type::int16 && oldest >= 0 &&
            oldest + count <= job.in_size)
            return static_cast<const float*>(job.in) + oldest * d_width;
        read_samples(job, d_shape.input, oldest, 1, count, { d_x.data(), d_width });
        return d_x.data();
    }

    void filter(const fir_job& job, std::int64_t first, std::int64_t count)
    {
        const std::int64_t newest = job.start + first * d_shape.decimation;
        const float* x = samples(job, newest - d_shape.length + 1, span(count));
        for (int branch = 0; branch < d_shape.branches; ++branch) {
            const int delay = d_shape.delay(branch);
            for (std::int64_t q = 0; q < count; ++q) {
                const float* window = x + (q * d_shape.decimation + delay) * d_width;
                d_y[q] = dot(window, &d_real[branch * d_pitch]);
                if (d_shape.complex_taps) {
                    const complex part = dot(window, &d_imaginary[branch * d_pitch]);
                    d_y[q] += complex(-part.imag(), part.real());
                }
            }
            const auto* y = reinterpret_cast<const float*>(d_y.data());
            write_samples(job, d_shape.output, first, branch, count, { y, 2 });
        }
    }

    complex dot(const float* x, const float* h) const
    {
        std::complex<double> sum;
        for (std::ptrdiff_t k = 0; k < d_shape.length; k += terms_in_a_row) {
            const auto n = static_cast<unsigned>(
                std::min<std::ptrdiff_t>(terms_in_a_row, d_shape.length - k));
            complex part;
            if (d_width == 2)
                volk_32fc_32f_dot_prod_32fc_u(
                    &part, reinterpret_cast<const complex*>(x) + k, h + k, n);
            else
                volk_32f_x2_dot_prod_32f_u(
                    reinterpret_cast<float*>(&part), x + k, h + k, n);
            sum += part;
        }
        return complex(sum);
    }

    const fir_shape d_shape;
    const int d_width;
    const std::ptrdiff_t d_pitch;
    const std::int64_t d_chunk;
    volk::vector<float> d_real, d_imaginary;
    std::vector<float> d_x;
    std::vector<complex> d_y;
};

} // namespace

std::unique_ptr<fir_engine> make_direct_cpu(const fir_design& design)
{
    return std::make_unique<direct_engine>(design);
}

} // namespace gr::gpudsp
