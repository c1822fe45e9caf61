// SPDX-License-Identifier: GPL-3.0-or-later

// Overlap-save on FFTW, in polyphase form: the input's sub-streams are transformed once,
// and each branch sums their products with its sub-filters before one inverse transform.

#include "device/devices.h"
#include "fft/fftw_plans.h"
#include "filter/fir_engines.h"
#include <gnuradio/gpudsp/device.h>
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

float* floats_of(complex* points) { return reinterpret_cast<float*>(points); }

/*
 * Past the cache, FFTW is three times as slow unless it has measured for minutes. So a
 * large array is transformed as a matrix: by columns, and then by rows that fit in the
 * cache. That leaves the bins transposed, which a convolution does not mind.
 */
class convolution_fft
{
public:
    explicit convolution_fft(int size)
        : d_width(size < 1 << 17 ? size : size / rows), d_by_row(d_width)
    {
        if (d_width == size)
            return;
        d_by_column.emplace(rows, d_width);
        for (int at = 0, row = 0; row < rows; ++row) {
            const auto step = std::polar(1.0, -2 * M_PI * row / size);
            for (std::complex<double> turn = 1; at < (row + 1) * d_width;
                 ++at, turn *= step)
                d_twiddles.emplace_back(turn);
        }
    }

    // Both may overwrite their input.
    void forward(complex* in, complex* out) const
    {
        (d_by_column ? *d_by_column : d_by_row).forward(in, out);
        for (std::size_t at = 0; at < d_twiddles.size(); at += d_width) {
            volk_32fc_x2_multiply_32fc(in, out + at, &d_twiddles[at], d_width);
            d_by_row.forward(in, out + at);
        }
    }
    void inverse(complex* in, complex* out) const
    {
        for (std::size_t at = 0; at < d_twiddles.size(); at += d_width) {
            d_by_row.inverse(in + at, out);
            volk_32fc_x2_multiply_conjugate_32fc(in + at, out, &d_twiddles[at], d_width);
        }
        (d_by_column ? *d_by_column : d_by_row).inverse(in, out);
    }

private:
    static constexpr int rows = 32; // More of them evict each other from the cache.

    const int d_width;
    const fftw_plans d_by_row;
    std::optional<fftw_plans> d_by_column;
    std::vector<complex> d_twiddles;
};

class spectral_engine final : public fir_engine
{
public:
    spectral_engine(const fir_design& design, int size)
        : d_shape(design.shape),
          d_size(size),
          d_overlap(d_shape.polyphase_length() - 1),
          d_hop(size - d_overlap),
          d_fft(size),
          d_responses(dev::cpu_device(), d_size * d_shape.decimation * d_shape.branches),
          d_spectra(dev::cpu_device(), d_size * d_shape.decimation),
          d_points(dev::cpu_device(), d_size),
          d_sum(dev::cpu_device(), d_size),
          d_total(d_shape.decimation > substreams_per_sum ? d_size : 0)
    {
        const auto taps = design.polyphase_taps(d_size, 1.0F / static_cast<float>(size));
        for (std::size_t at = 0; at < taps.size(); at += d_size) {
            std::copy_n(&taps[at], d_size, d_points.data());
            d_fft.forward(d_points.data(), d_responses.data() + at);
        }
    }

    void run(const fir_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            const std::int64_t cycles = d_shape.is_real() ? 2 * d_hop : d_hop;
            for (std::int64_t first = 0; first < job.cycles; first += cycles) {
                transform_input(job, first);
                for (int branch = 0; branch < d_shape.branches; ++branch)
                    filter(job, first, branch);
            }
        });
    }

private:
    void transform_input(const fir_job& job, std::int64_t first)
    {
        const int step = d_shape.decimation;
        const auto size = static_cast<std::int64_t>(d_size);
        float* points = floats_of(d_points.data());
        for (int d = 0; d < step; ++d) {
            if (d_shape.input != sample_type::complex64 && !d_shape.is_real())
                std::fill_n(d_points.data(), d_size, complex{});
            const std::int64_t oldest =
                job.start + (first - d_overlap) * step + d_shape.last_delay() - d;
            read_samples(job, d_shape.input, oldest, step, size, { points, 2 });
            if (const std::int64_t next = oldest + d_hop * step; d_shape.is_real())
                read_samples(job, d_shape.input, next, step, size, { points + 1, 2 });
            d_fft.forward(d_points.data(), d_spectra.data() + d * d_size);
        }
    }

    //! Leaves in d_sum the products of a group of sub-streams, from \p first on.
    void sum_products(const complex* response, int first)
    {
        const auto size = static_cast<unsigned>(d_size);
        const std::size_t end =
            std::min(first + substreams_per_sum, d_shape.decimation) * d_size;
        std::size_t at = first * d_size;
        volk_32fc_x2_multiply_32fc(
            d_sum.data(), d_spectra.data() + at, response + at, size);
        for (at += d_size; at < end; at += d_size) {
            volk_32fc_x2_multiply_32fc(
                d_points.data(), d_spectra.data() + at, response + at, size);
            volk_32fc_x2_add_32fc(d_sum.data(), d_sum.data(), d_points.data(), size);
        }
    }

    void filter(const fir_job& job, std::int64_t first, int branch)
    {
        const complex* response = d_responses.data() + branch * d_spectra.size();
        sum_products(response, 0);
        if (!d_total.empty()) {
            std::copy_n(d_sum.data(), d_size, d_total.begin());
            for (int d = substreams_per_sum; d < d_shape.decimation;
                 d += substreams_per_sum) {
                sum_products(response, d);
                for (std::size_t bin = 0; bin < d_size; ++bin)
                    d_total[bin] += d_sum.data()[bin];
            }
            std::copy(d_total.begin(), d_total.end(), d_sum.data());
        }
        d_fft.inverse(d_sum.data(), d_points.data());

        const float* y = floats_of(d_points.data() + d_overlap);
        write_samples(job, d_shape.output, first, branch, d_hop, { y, 2 });
        if (d_shape.is_real())
            write_samples(
                job, d_shape.output, first + d_hop, branch, d_hop, { y + 1, 2 });
    }

    const fir_shape d_shape;
    const std::size_t d_size;
    const std::int64_t d_overlap;
    const std::int64_t d_hop;
    const convolution_fft d_fft;
    const dev::array<complex> d_responses, d_spectra, d_points, d_sum;
    std::vector<std::complex<double>> d_total;
};

} // namespace

std::unique_ptr<fir_engine> make_spectral_cpu(const fir_design& design, int transform)
{
    return std::make_unique<spectral_engine>(design, transform);
}

} // namespace gr::gpudsp
