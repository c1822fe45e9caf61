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

    //! Not scaled. \p out is \p in, or apart from it.
    void transform(const std::complex<float>* in,
                   std::complex<float>* out,
                   bool forward,
                   stream& stream) const;

    // In place.
    void forward(std::complex<float>* data, stream& stream) const
    {
        transform(data, data, true, stream);
    }
    void inverse(std::complex<float>* data, stream& stream) const
    {
        transform(data, data, false, stream);
    }

    //! The card's memory that the plan holds to work in.
    std::size_t work_bytes() const;

private:
    int d_handle = 0;
};

} // namespace gr::gpudsp::dev
