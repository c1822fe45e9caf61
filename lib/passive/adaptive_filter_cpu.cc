// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/devices.h"
#include "fft/fftw_plans.h"
#include "passive/adaptive_filter.h"
#include <volk/volk.h>
#include <Eigen/Cholesky>

namespace gr::gpudsp::passive {
namespace {

using complex = std::complex<float>;

class eigen_filter final : public adaptive_filter
{
public:
    explicit eigen_filter(int taps)
        : d_taps(taps),
          d_size(std::max(next_power_of_two(4 * taps), 1024)),
          d_fft(d_size),
          d_spectrum(dev::cpu_device(), d_size),
          d_points(dev::cpu_device(), d_size),
          d_bins(dev::cpu_device(), d_size)
    {
    }

    void solve(precise* gram, precise* right, dev::stream& stream) override
    {
        stream.call([this, gram, right] {
            using scalar = std::complex<double>;
            Eigen::Map<Eigen::MatrixXcd> matrix(
                reinterpret_cast<scalar*>(gram), d_taps, d_taps);
            Eigen::Map<Eigen::VectorXcd> w(reinterpret_cast<scalar*>(right), d_taps);
            const Eigen::LLT<Eigen::Ref<Eigen::MatrixXcd>> factors(matrix);
            std::fill_n(d_points.data(), d_size, 0);
            if (factors.info() == Eigen::Success) {
                factors.solveInPlace(w);
                for (int d = 0; d < d_taps; ++d)
                    d_points.data()[d] = w[d] / static_cast<double>(d_size);
            }
            d_fft.forward(d_points.data(), d_spectrum.data());
        });
    }

    void clear(dev::device& /*device*/) override { d_spectrum.clear(dev::cpu_device()); }

    void subtract(const subtraction_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            const std::int64_t hop = d_size - d_taps + 1;
            for (std::int64_t start = 0; start < job.samples; start += hop)
                subtract(
                    job, start, static_cast<int>(std::min(hop, job.samples - start)));
        });
    }

private:
    void subtract(const subtraction_job& job, std::int64_t start, int count) const
    {
        const int lead = d_taps - 1;
        job.reference.from(start - lead).load(d_points.data(), 0, lead + count, d_size);
        d_fft.forward(d_points.data(), d_bins.data());
        volk_32fc_x2_multiply_32fc(
            d_bins.data(), d_bins.data(), d_spectrum.data(), d_size);
        d_fft.inverse(d_bins.data(), d_points.data());

        const signal_view signal = job.signal.from(start),
                          passed = job.passed.from(start);
        double before = 0, after = 0;
        for (int n = 0; n < count; ++n) {
            const iq x = signal[n], left = x - as_iq(d_points.data())[lead + n];
            job.out[start + n] = left;
            job.passed_out[start + n] = passed[n];
            before += norm(x);
            after += norm(left);
        }
        job.energies[0] += static_cast<float>(before);
        job.energies[1] += static_cast<float>(after);
    }

    const int d_taps, d_size;
    const fftw_plans d_fft;
    const dev::array<complex> d_spectrum, d_points, d_bins;
};

} // namespace

std::unique_ptr<adaptive_filter> make_adaptive_filter_cpu(int taps)
{
    return std::make_unique<eigen_filter>(taps);
}

} // namespace gr::gpudsp::passive
