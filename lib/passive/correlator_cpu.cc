// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cpu_device.h"
#include "fft/fftw_plans.h"
#include "passive/correlator.h"
#include <volk/volk.h>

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

class fftw_correlator final : public correlator
{
public:
    explicit fftw_correlator(const correlation_plan& plan)
        : d_plan(plan),
          d_fft(plan.size),
          d_work(dev::cpu_device(), std::size_t{ 4 } * plan.size)
    {
    }

    void run(const correlation_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            for (std::int64_t row = 0; row * d_plan.batch < job.samples; ++row)
                for (int first = 0; first < d_plan.delays; first += d_plan.width)
                    correlate(job, row, first);
        });
    }

private:
    void correlate(const correlation_job& job, std::int64_t row, int first) const
    {
        const int size = d_plan.size,
                  width = std::min(d_plan.width, d_plan.delays - first);
        complex *points = d_work.data(), *x = points + size, *y = x + size,
                *sum = y + size;
        std::fill_n(sum, size, 0);
        const std::int64_t end = std::min((row + 1) * d_plan.batch, job.samples);
        for (std::int64_t start = row * d_plan.batch; start < end; start += d_plan.hop) {
            const int lead = width - 1,
                      last = lead + static_cast<int>(
                                        std::min<std::int64_t>(d_plan.hop, end - start));
            job.signal.from(start - lead).load(points, lead, last, size);
            d_fft.forward(points, x);
            job.reference.from(start - lead - first).load(points, 0, last, size);
            d_fft.forward(points, y);
            volk_32fc_x2_multiply_conjugate_32fc(x, x, y, size);
            volk_32fc_x2_add_32fc(sum, sum, x, size);
        }
        d_fft.inverse(sum, points);
        const sample factor = job.factor(row, size);
        for (int d = 0; d < width; ++d)
            reinterpret_cast<complex*>(job.out)[row * d_plan.delays + first + d] =
                points[d] * complex(factor.re, factor.im);
    }

    const correlation_plan d_plan;
    const fftw_plans d_fft;
    const dev::array<complex> d_work;
};

} // namespace

std::unique_ptr<correlator> make_correlator_cpu(int batch, int delays)
{
    return std::make_unique<fftw_correlator>(cheapest_plan(batch, delays));
}

} // namespace gr::gpudsp::passive
