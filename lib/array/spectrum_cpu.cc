// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/spectrum.h"
#include "device/cpu_device.h"
#include "fft/fft.h"
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

class cpu_spectrum final : public operation
{
public:
    cpu_spectrum(dev::device& device, const spectrum_design& design)
        : operation(device, design.format()),
          d_design(design),
          d_size(design.window.size()),
          d_fft(make_fft_cpu({ static_cast<int>(d_size), true, 1, true })),
          d_bins(dev::cpu_device(), d_size),
          d_power(d_size),
          d_sum(d_size)
    {
    }

    void enqueue(const chunk& chunk) override
    {
        chunk.stream.call([this,
                           rows = output_size(chunk.items),
                           in = chunk.input<complex>() - d_design.shared,
                           out = static_cast<float*>(chunk.out[0])] {
            if (out)
                make_rows(in, rows, out);
        });
    }

private:
    void make_rows(const complex* in, std::size_t rows, float* out)
    {
        const std::size_t average = d_design.average, spectra = rows * average;
        for (std::size_t i = 0; i < spectra; ++i) {
            d_fft->run(
                { in + i * d_design.hop(), d_bins.data(), 1, d_design.window.data() },
                *d_at_once);
            volk_32fc_magnitude_squared_32f(d_power.data(), d_bins.data(), d_size);
            std::transform(d_sum.begin(),
                           d_sum.end(),
                           d_power.begin(),
                           d_sum.begin(),
                           std::plus<>());
            if ((i + 1) % average == 0)
                finish_row(out + i / average * d_size);
        }
    }

    void finish_row(float* out)
    {
        std::rotate_copy(d_sum.begin(),
                         d_sum.end() - static_cast<std::ptrdiff_t>(d_size / 2),
                         d_sum.end(),
                         out);
        std::fill(d_sum.begin(), d_sum.end(), 0.0);
    }

    const spectrum_design d_design;
    const std::size_t d_size;
    const std::unique_ptr<fft_engine> d_fft;
    const std::unique_ptr<dev::stream> d_at_once = dev::cpu_device().make_stream();
    const dev::array<complex> d_bins;
    std::vector<float> d_power;
    std::vector<double> d_sum;
};

} // namespace

std::unique_ptr<operation> make_spectrum_cpu(dev::device& device,
                                             const spectrum_design& design)
{
    return std::make_unique<cpu_spectrum>(device, design);
}

} // namespace gr::gpudsp
