// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/devices.h"
#include "fft/fft.h"
#include "fft/fftw_plans.h"
#include <gnuradio/fft/fft.h>
#include <gnuradio/gpudsp/device.h>
#include <fftw3.h>
#include <volk/volk.h>
#include <map>

namespace gr::gpudsp {
namespace {

// Larger sizes would take seconds to minutes to measure.
constexpr int max_measured = 8192;

fftwf_complex* as_fftw(const gr_complex* points)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<gr_complex*>(points));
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
    const int sign = forward ? FFTW_FORWARD : FFTW_BACKWARD;
    fftwf_complex *from = as_fftw(in.data()), *to = as_fftw(out.data());
    const auto plan =
        fftwf_plan_guru_dft(1, &axis, 1, &across, from, to, sign, FFTW_ESTIMATE);
    if (!plan)
        throw std::runtime_error("FFTW cannot plan " + std::to_string(size) + " points");
    // An estimated plan that this replaces may still be in use, so it is not destroyed.
    entry = { plan, measures };
    return plan;
}

// The transform is all of the work here, so measuring is worth seconds, once per machine.
constexpr int max_measured_alone = 1 << 20;

class fftw_engine final : public fft_engine
{
public:
    explicit fftw_engine(const fft_design& design)
        : d_size(design.size), d_hop(design.hop), d_forward(design.forward)
    {
    }

    void run(const fft_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            const auto* in = reinterpret_cast<const gr_complex*>(job.in);
            auto* out = reinterpret_cast<gr_complex*>(job.out);
            for (std::size_t row = 0; row < job.rows; ++row)
                transform(job, in + row * d_hop, out + row * d_size);
        });
    }

private:
    static bool is_aligned(const gr_complex* row)
    {
        return reinterpret_cast<std::uintptr_t>(row) % 64 == 0;
    }

    void transform(const fft_job& job, const gr_complex* in, gr_complex* out) const
    {
        const bool is_staged = job.window || !is_aligned(in);
        if (job.window)
            apply_window(job, in, d_samples.data());
        else if (is_staged)
            std::copy_n(in, d_size, d_samples.data());

        gr_complex* bins = is_aligned(out) ? out : d_bins.data();
        in = is_staged ? d_samples.data() : in;
        d_forward ? d_plans.forward(in, bins) : d_plans.inverse(in, bins);
        if (bins != out)
            std::copy_n(bins, d_size, out);
    }

    void apply_window(const fft_job& job, const gr_complex* in, gr_complex* out) const
    {
        const std::size_t rest = d_size - job.rotation;
        volk_32fc_32f_multiply_32fc(out, in + job.rotation, job.window, rest);
        if (job.rotation > 0)
            volk_32fc_32f_multiply_32fc(out + rest, in, job.window + rest, job.rotation);
        if (const auto* phasors = reinterpret_cast<const gr_complex*>(job.phasors))
            volk_32fc_x2_multiply_32fc(out, out, phasors, d_size);
    }

    const std::size_t d_size, d_hop;
    const bool d_forward;
    const fftw_plans d_plans{ static_cast<int>(d_size) };
    const dev::array<gr_complex> d_samples{ dev::cpu_device(), d_size },
        d_bins{ dev::cpu_device(), d_size };
};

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

std::unique_ptr<fft_engine> make_fft_cpu(const fft_design& design)
{
    if (design.size <= max_measured_alone && !design.plans_quickly)
        fftw_plans::measure(design.size, design.forward);
    return std::make_unique<fftw_engine>(design);
}

} // namespace gr::gpudsp
