// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/device.h"
#include <complex>

namespace gr::gpudsp::dev {

/*!
 * A cuFFT plan for \p batch complex transforms that lie one after another.
 *
 * The library is loaded on first use. It is large, and most programs never need it.
 */
class cuda_fft
{
public:
    cuda_fft(device& card, int size, int batch);
    ~cuda_fft();

    cuda_fft(const cuda_fft&) = delete;
    cuda_fft& operator=(const cuda_fft&) = delete;

    // In place, and not scaled.
    void forward(std::complex<float>* data, stream& stream) const;
    void inverse(std::complex<float>* data, stream& stream) const;

private:
    void execute(std::complex<float>* data, stream& stream, int direction) const;

    int d_handle = 0;
};

} // namespace gr::gpudsp::dev
