// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/devices.h"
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

} // namespace gr::gpudsp::passive
