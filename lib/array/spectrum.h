// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include <gnuradio/gpudsp/operation.h>
#include <complex>

namespace gr::gpudsp {

//! Complex samples to shifted rows of mean power. Chunks hold whole rows.
struct spectrum_design {
    std::vector<float> window; //!< Scaled so that the sum of a row's spectra is its mean.
    int average;
    //! Samples that a spectrum shares with the one before it: the chunks' history.
    std::size_t shared = 0;

    std::size_t hop() const { return window.size() - shared; }

    stream_format format() const
    {
        auto format = stream_format::decimating(
            sizeof(std::complex<float>), window.size() * sizeof(float), hop() * average);
        format.history = format.memory = shared;
        return format;
    }
};

std::unique_ptr<operation> make_spectrum_cpu(dev::device& device,
                                             const spectrum_design& design);
std::unique_ptr<operation> make_spectrum_cuda(dev::device& gpu,
                                              const spectrum_design& design);

inline std::unique_ptr<operation> make_spectrum(dev::device& device,
                                                const spectrum_design& design)
{
    return GPUDSP_BACKEND(
        device, make_spectrum_cpu(device, design), make_spectrum_cuda(device, design));
}

} // namespace gr::gpudsp
