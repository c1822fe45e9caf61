// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cpu_fft.h"
#include "device/array.h"
#include "device/cpu_device.h"
#include <gnuradio/fft/fft.h>
#include <fftw3.h>
#include <map>

namespace gr::gpudsp::dev {
namespace {

// Larger sizes would take seconds to minutes to measure.
constexpr int most_measured = 8192;

fftwf_complex* as_fftw(const std::complex<float>* points)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<std::complex<float>*>(points));
}

template <bool Forward>
fftwf_plan plan_for(int size)
{
    static std::mutex mutex;
    static auto* const plans = new std::map<int, fftwf_plan>;
    const std::lock_guard lock(mutex);
    fftwf_plan& plan = (*plans)[size];
    if (plan)
        return plan;

    // This must come first for any size: it sets FFTW up for threads, and a planner made
    // without rejects the wisdom file.
    cpu_fft::measure(size <= most_measured ? size : 2, Forward);

    const array<gr_complex> in(cpu_device(), size), out(cpu_device(), size);
    const std::lock_guard planning(fft::planner::mutex());
    plan = fftwf_plan_dft_1d(size,
                             as_fftw(in.data()),
                             as_fftw(out.data()),
                             Forward ? FFTW_FORWARD : FFTW_BACKWARD,
                             FFTW_ESTIMATE);
    if (!plan)
        throw std::runtime_error("FFTW cannot plan " + std::to_string(size) + " points");
    return plan;
}

} // namespace

cpu_fft::cpu_fft(int size)
    : d_forward(plan_for<true>(size)), d_inverse(plan_for<false>(size))
{
}

void cpu_fft::measure(int size, bool forward)
{
    if (forward)
        const fft::fft_complex_fwd measured(size);
    else
        const fft::fft_complex_rev measured(size);
}

void cpu_fft::forward(const gr_complex* in, gr_complex* out) const
{
    fftwf_execute_dft(d_forward, as_fftw(in), as_fftw(out));
}

void cpu_fft::inverse(const gr_complex* in, gr_complex* out) const
{
    fftwf_execute_dft(d_inverse, as_fftw(in), as_fftw(out));
}

} // namespace gr::gpudsp::dev
