// SPDX-License-Identifier: GPL-3.0-or-later

#include "fft/fftw_plans.h"
#include "device/devices.h"
#include <gnuradio/fft/fft.h>
#include <gnuradio/gpudsp/device.h>
#include <fftw3.h>
#include <map>

namespace gr::gpudsp {
namespace {

// Larger sizes would take seconds to minutes to measure.
constexpr int max_measured = 8192;

fftwf_complex* as_fftw(const std::complex<float>* points)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<std::complex<float>*>(points));
}

fftwf_plan plan_for(int size, bool forward, bool measures, int columns = 1)
{
    struct known {
        fftwf_plan plan;
        bool is_measured;
    };
    static std::mutex mutex;
    static auto* const plans = new std::map<std::tuple<int, int, bool>, known>;
    const std::lock_guard lock(mutex);
    known& entry = (*plans)[{ size, columns, forward }];
    if (entry.plan && (entry.is_measured || !measures))
        return entry.plan;

    // gr::fft measures the size, or reads the result from GNU Radio's wisdom file, and
    // FFTW then has that at hand for the plan below. It must come first for any size: it
    // sets FFTW up for threads, and a planner made without rejects that file.
    if (forward)
        const fft::fft_complex_fwd measured(measures ? size : 2);
    else
        const fft::fft_complex_rev measured(measures ? size : 2);

    const dev::array<gr_complex> in(dev::cpu_device(), size * std::size_t(columns)),
        out(dev::cpu_device(), in.size());
    const std::lock_guard planning(fft::planner::mutex());
    const fftwf_iodim axis{ size, columns, columns }, across{ columns, 1, 1 };
    const fftwf_plan plan = fftwf_plan_guru_dft(1,
                                                &axis,
                                                1,
                                                &across,
                                                as_fftw(in.data()),
                                                as_fftw(out.data()),
                                                forward ? FFTW_FORWARD : FFTW_BACKWARD,
                                                FFTW_ESTIMATE);
    if (!plan)
        throw std::runtime_error("FFTW cannot plan " + std::to_string(size) + " points");
    // An estimated plan that this replaces may still be in use, so it is not destroyed.
    entry = { plan, measures };
    return plan;
}

} // namespace

fftw_plans::fftw_plans(int size, int columns)
    : d_forward(plan_for(size, true, size <= max_measured, columns)),
      d_inverse(plan_for(size, false, size <= max_measured, columns))
{
}

void fftw_plans::measure(int size, bool forward) { plan_for(size, forward, true); }

void fftw_plans::forward(const gr_complex* in, gr_complex* out) const
{
    fftwf_execute_dft(d_forward, as_fftw(in), as_fftw(out));
}

void fftw_plans::inverse(const gr_complex* in, gr_complex* out) const
{
    fftwf_execute_dft(d_inverse, as_fftw(in), as_fftw(out));
}

} // namespace gr::gpudsp
