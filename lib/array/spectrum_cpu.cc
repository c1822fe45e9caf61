// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/fourier.h"
#include "array/spectrum.h"
#include "device/cpu_device.h"
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

class cpu_spectrum final : public runtime::operation
{
public:
    explicit cpu_spectrum(const spectrum_design& design)
        : d_design(design),
          d_size(design.window.size()),
          d_fft(make_fourier_cpu({ static_cast<int>(d_size), true, 1, true })),
          d_bins(dev::cpu_device(), d_size),
          d_power(d_size),
          d_sum(d_size)
    {
    }

    std::size_t output_size(std::size_t items) const override
    {
        return items / d_size / d_design.average;
    }

    void enqueue(const runtime::piece& piece) override
    {
        piece.stream.call([this,
                           rows = output_size(piece.items),
                           in = static_cast<const complex*>(piece.in[0]),
                           out = static_cast<float*>(piece.out[0])] {
            for (std::size_t row = 0; out && row < rows; ++row)
                make_row(in + row * d_size * d_design.average, out + row * d_size);
        });
    }

private:
    void make_row(const complex* in, float* out)
    {
        std::fill(d_sum.begin(), d_sum.end(), 0.0);
        for (int spectrum = 0; spectrum < d_design.average; ++spectrum, in += d_size) {
            d_fft->run({ in, d_bins.data(), 1, d_design.window.data() }, *d_at_once);
            volk_32fc_magnitude_squared_32f(d_power.data(), d_bins.data(), d_size);
            std::transform(d_sum.begin(),
                           d_sum.end(),
                           d_power.begin(),
                           d_sum.begin(),
                           std::plus<>());
        }
        std::rotate_copy(d_sum.begin(),
                         d_sum.end() - static_cast<std::ptrdiff_t>(d_size / 2),
                         d_sum.end(),
                         out);
    }

    const spectrum_design d_design;
    const std::size_t d_size;
    const std::unique_ptr<fourier_engine> d_fft;
    const std::unique_ptr<dev::stream> d_at_once = dev::cpu_device().make_stream();
    const dev::array<complex> d_bins;
    std::vector<float> d_power;
    std::vector<double> d_sum;
};

} // namespace

std::unique_ptr<runtime::operation> make_spectrum_cpu(const spectrum_design& design)
{
    return std::make_unique<cpu_spectrum>(design);
}

} // namespace gr::gpudsp
