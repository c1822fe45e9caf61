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
        : width(size < 1 << 17 ? size : size / rows),
          columns(width == size ? fftw_plans(size) : fftw_plans(rows, size / rows))
    {
        for (int at = 0, row = 0; width < size && row < rows; ++row) {
            const auto step = std::polar(1.0, -2 * M_PI * row / size);
            for (std::complex<double> z = 1; at < (row + 1) * width; ++at, z *= step)
                d_twiddles.emplace_back(z);
        }
    }

    // These transform the row that begins at matrix[at], in place.
    void forward_row(complex* matrix, std::size_t at, complex* spare) const
    {
        if (d_twiddles.empty())
            return;
        volk_32fc_x2_multiply_32fc(spare, matrix + at, &d_twiddles[at], width);
        d_by_row.forward(spare, matrix + at);
    }
    void inverse_row(complex* matrix, std::size_t at, complex* spare) const
    {
        if (d_twiddles.empty())
            return;
        d_by_row.inverse(matrix + at, spare);
        volk_32fc_x2_multiply_conjugate_32fc(matrix + at, spare, &d_twiddles[at], width);
    }

    const int width;
    const fftw_plans columns; //!< For a small array, the whole transform.

private:
    static constexpr int rows = 32; // More of them evict each other from the cache.

    const fftw_plans d_by_row{ width };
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
          d_total(d_shape.decimation > substreams_per_sum ? d_fft.width : 0)
    {
        const auto taps = design.polyphase_taps(d_size, 1.0F / static_cast<float>(size));
        for (std::size_t at = 0; at < taps.size(); at += d_size) {
            std::copy_n(&taps[at], d_size, d_points.data());
            d_fft.columns.forward(d_points.data(), d_responses.data() + at);
            for (std::size_t offset = 0; offset < d_size; offset += d_fft.width)
                d_fft.forward_row(d_responses.data() + at, offset, d_points.data());
        }
    }

    void run(const fir_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            for (std::int64_t first = 0; first < job.cycles; first += d_parts * d_hop) {
                transform_input(job, first);
                for (int branch = 0; branch < d_shape.branches; ++branch)
                    filter(job, first, branch);
            }
        });
    }

private:
    //! By columns only.
    void transform_input(const fir_job& job, std::int64_t first)
    {
        const int step = d_shape.decimation, width = d_fft.width;
        const auto size = static_cast<std::int64_t>(d_size);
        for (int d = 0; d < step; ++d) {
            if (d_shape.input != sample_type::complex64 && !d_shape.is_real())
                std::fill_n(d_points.data(), d_size, complex{});
            for (std::int64_t offset = 0; offset < size; offset += width)
                for (int part = 0; part < d_parts; ++part) {
                    const std::int64_t cycle = first - d_overlap + part * d_hop + offset;
                    const auto from = job.start + cycle * step + d_shape.last_delay() - d;
                    float* to = floats_of(d_points.data() + offset) + part;
                    read_samples(job, d_shape.input, from, step, width, { to, 2 });
                }
            d_fft.columns.forward(d_points.data(), d_spectra.data() + d * d_size);
        }
    }

    //! Leaves in a row of d_sum the products of a group of sub-streams, from \p first on.
    void sum_products(const complex* response, int first, std::size_t offset)
    {
        const auto width = static_cast<unsigned>(d_fft.width);
        const std::size_t end =
            std::min(first + substreams_per_sum, d_shape.decimation) * d_size;
        std::size_t at = first * d_size + offset;
        complex* sum = d_sum.data() + offset;
        volk_32fc_x2_multiply_32fc(sum, d_spectra.data() + at, response + at, width);
        for (at += d_size; at < end; at += d_size) {
            volk_32fc_x2_multiply_32fc(
                d_points.data(), d_spectra.data() + at, response + at, width);
            volk_32fc_x2_add_32fc(sum, sum, d_points.data(), width);
        }
    }

    //! Works in the cache. Branch 0 must come first: it transforms the input's rows.
    void filter_row(int branch, std::size_t offset)
    {
        for (int d = 0; branch == 0 && d < d_shape.decimation; ++d)
            d_fft.forward_row(d_spectra.data() + d * d_size, offset, d_points.data());
        const complex* response = d_responses.data() + branch * d_spectra.size();
        std::fill(d_total.begin(), d_total.end(), 0);
        for (int d = 0; d < d_shape.decimation; d += substreams_per_sum) {
            sum_products(response, d, offset);
            for (std::size_t bin = 0; bin < d_total.size(); ++bin)
                d_total[bin] += d_sum.data()[offset + bin];
        }
        std::copy(d_total.begin(), d_total.end(), d_sum.data() + offset);
        d_fft.inverse_row(d_sum.data(), offset, d_points.data());
    }

    void filter(const fir_job& job, std::int64_t first, int branch)
    {
        for (std::size_t offset = 0; offset < d_size; offset += d_fft.width)
            filter_row(branch, offset);
        d_fft.columns.inverse(d_sum.data(), d_points.data());

        for (std::int64_t at = 0; at < d_hop; at += d_fft.width)
            for (int part = 0; part < d_parts; ++part) {
                const float* y = floats_of(d_points.data() + d_overlap + at) + part;
                const std::int64_t cycle = first + part * d_hop + at;
                const auto count = std::min<std::int64_t>(d_fft.width, d_hop - at);
                write_samples(job, d_shape.output, cycle, branch, count, { y, 2 });
            }
    }

    const fir_shape d_shape;
    const std::size_t d_size;
    const std::int64_t d_overlap, d_hop;
    const int d_parts = d_shape.is_real() ? 2 : 1; //!< Segments in one transform.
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
