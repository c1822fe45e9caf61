// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/fourier.h"
#include "device/cpu_device.h"
#include "device/cpu_fft.h"
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

// Here the transform is all of the work, so it is worth some seconds, once a machine.
constexpr int most_measured = 1 << 20;

bool is_aligned(const complex* row)
{
    return reinterpret_cast<std::uintptr_t>(row) % 64 == 0;
}

class cpu_fourier final : public fourier_engine
{
public:
    cpu_fourier(int size, bool forward)
        : d_size(size),
          d_fft(size),
          d_transform(forward ? &dev::cpu_fft::forward : &dev::cpu_fft::inverse),
          d_samples(dev::cpu_device(), size),
          d_bins(dev::cpu_device(), size)
    {
    }

    void run(const fourier_job& job, dev::stream& stream) override
    {
        stream.call([this, job] {
            for (std::size_t row = 0; row < job.rows; ++row) {
                complex* out = job.out + row * d_size;
                complex* bins = is_aligned(out) ? out : d_bins.data();
                (d_fft.*d_transform)(prepared(job, job.in + row * d_size), bins);
                if (bins != out)
                    std::copy_n(bins, d_size, out);
            }
        });
    }

private:
    const complex* prepared(const fourier_job& job, const complex* in) const
    {
        complex* samples = d_samples.data();
        if (job.weights) {
            const std::size_t rest = d_size - job.rotation;
            volk_32fc_32f_multiply_32fc(samples, in + job.rotation, job.weights, rest);
            if (job.rotation > 0)
                volk_32fc_32f_multiply_32fc(
                    samples + rest, in, job.weights + rest, job.rotation);
            if (job.turns)
                volk_32fc_x2_multiply_32fc(samples, samples, job.turns, d_size);
        } else if (is_aligned(in)) {
            return in;
        } else {
            std::copy_n(in, d_size, samples);
        }
        return samples;
    }

    const std::size_t d_size;
    const dev::cpu_fft d_fft;
    void (dev::cpu_fft::*const d_transform)(const complex*, complex*) const;
    const dev::array<complex> d_samples, d_bins;
};

} // namespace

std::unique_ptr<fourier_engine> make_fourier_cpu(const fourier_design& design)
{
    if (design.size <= most_measured)
        dev::cpu_fft::measure(design.size, design.forward);
    return std::make_unique<cpu_fourier>(design.size, design.forward);
}

} // namespace gr::gpudsp
