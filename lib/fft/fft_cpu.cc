// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/devices.h"
#include "fft/fft.h"
#include "fft/fftw_plans.h"
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

// The transform is all of the work here, so measuring is worth seconds, once per machine.
constexpr int max_measured = 1 << 20;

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
            const auto* in = reinterpret_cast<const complex*>(job.in);
            auto* out = reinterpret_cast<complex*>(job.out);
            for (std::size_t row = 0; row < job.rows; ++row)
                transform(job, in + row * d_hop, out + row * d_size);
        });
    }

private:
    static bool is_aligned(const complex* row)
    {
        return reinterpret_cast<std::uintptr_t>(row) % 64 == 0;
    }

    void transform(const fft_job& job, const complex* in, complex* out) const
    {
        const bool is_staged = job.window || !is_aligned(in);
        if (job.window)
            apply_window(job, in, d_samples.data());
        else if (is_staged)
            std::copy_n(in, d_size, d_samples.data());

        complex* bins = is_aligned(out) ? out : d_bins.data();
        in = is_staged ? d_samples.data() : in;
        d_forward ? d_plans.forward(in, bins) : d_plans.inverse(in, bins);
        if (bins != out)
            std::copy_n(bins, d_size, out);
    }

    void apply_window(const fft_job& job, const complex* in, complex* out) const
    {
        const std::size_t rest = d_size - job.rotation;
        volk_32fc_32f_multiply_32fc(out, in + job.rotation, job.window, rest);
        if (job.rotation > 0)
            volk_32fc_32f_multiply_32fc(out + rest, in, job.window + rest, job.rotation);
        if (const auto* phasors = reinterpret_cast<const complex*>(job.phasors))
            volk_32fc_x2_multiply_32fc(out, out, phasors, d_size);
    }

    const std::size_t d_size, d_hop;
    const bool d_forward;
    const fftw_plans d_plans{ static_cast<int>(d_size) };
    const dev::array<complex> d_samples{ dev::cpu_device(), d_size },
        d_bins{ dev::cpu_device(), d_size };
};

} // namespace

std::unique_ptr<fft_engine> make_fft_cpu(const fft_design& design)
{
    if (design.size <= max_measured && !design.plans_quickly)
        fftw_plans::measure(design.size, design.forward);
    return std::make_unique<fftw_engine>(design);
}

} // namespace gr::gpudsp
