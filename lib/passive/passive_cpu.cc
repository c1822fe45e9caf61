// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/devices.h"
#include "fft/fftw_plans.h"
#include "passive/adaptive_filter.h"
#include "passive/correlator.h"
#include <volk/volk.h>
#include <Eigen/Cholesky>

namespace gr::gpudsp::passive {
namespace {

using complex = std::complex<float>;

correlation_plan cheapest_plan(int batch, int delays)
{
    const auto cost = [](const correlation_plan& plan) {
        const double transforms = 2 * divide_up(plan.batch, plan.hop) + 1;
        return transforms * plan.parts * plan.size * std::log2(plan.size);
    };
    correlation_plan best(batch, delays, 64);
    for (int size = 128; size <= 1 << 15; size *= 2)
        if (const correlation_plan plan(batch, delays, size); cost(plan) < cost(best))
            best = plan;
    return best;
}

//! One row's delays from \p first on. \p points has room for four transforms.
void correlate(const correlation_job& job,
               const correlation_plan& plan,
               const fftw_plans& fft,
               complex* points,
               std::int64_t row,
               int first)
{
    const int size = plan.size, width = std::min(plan.width, plan.delays - first),
              lead = width - 1;
    complex *x = points + size, *y = x + size, *sum = y + size;
    std::fill_n(sum, size, 0);
    const std::int64_t end = std::min((row + 1) * plan.batch, job.samples);
    for (std::int64_t start = row * plan.batch; start < end; start += plan.hop) {
        const int last = lead + std::min<std::int64_t>(plan.hop, end - start);
        job.signal.from(start - lead).load(points, lead, last, size);
        fft.forward(points, x);
        job.reference.from(start - lead - first).load(points, 0, last, size);
        fft.forward(points, y);
        volk_32fc_x2_multiply_conjugate_32fc(x, x, y, size);
        volk_32fc_x2_add_32fc(sum, sum, x, size);
    }
    fft.inverse(sum, points);
    const iq factor = job.factor(row, size);
    for (int d = 0; d < width; ++d)
        job.out[row * plan.delays + first + d] = as_iq(points)[d] * factor;
}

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

correlator make_correlator_cpu(int batch, int delays)
{
    const correlation_plan plan = cheapest_plan(batch, delays);
    const fftw_plans fft(plan.size);
    const auto work =
        std::make_shared<dev::array<complex>>(dev::cpu_device(), 4 * plan.size);
    return [=](const correlation_job& job, dev::stream& stream) {
        stream.call([=] {
            for (std::int64_t row = 0; row * plan.batch < job.samples; ++row)
                for (int first = 0; first < plan.delays; first += plan.width)
                    correlate(job, plan, fft, work->data(), row, first);
        });
    };
}

std::unique_ptr<adaptive_filter> make_adaptive_filter_cpu(int taps)
{
    return std::make_unique<eigen_filter>(taps);
}

} // namespace gr::gpudsp::passive
