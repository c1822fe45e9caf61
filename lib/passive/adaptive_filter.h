// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A FIR filter whose taps are solved for on the device, and stay there.

#include "passive/normal_equations.h"

namespace gr::gpudsp::passive {

//! Gives `signal[n] - sum w[d] reference[n - d]`, for d from 0.
struct subtraction_job {
    signal_view signal, reference;
    std::int64_t samples;
    iq* out;
    signal_view passed; //!< Is copied...
    iq* passed_out;     //!< ...to here.
    float* energies;    //!< Those of the signal and the output are added to these two.
};

class adaptive_filter
{
public:
    virtual ~adaptive_filter() = default;

    //! Solves `gram w = right`, which overwrites both. With no solution, w is zero.
    virtual void solve(precise* gram, precise* right, dev::stream& stream) = 0;
    //! Complete on return.
    virtual void clear(dev::device& device) = 0;
    virtual void subtract(const subtraction_job& job, dev::stream& stream) = 0;
};

//! Eigen and FFTW.
std::unique_ptr<adaptive_filter> make_adaptive_filter_cpu(int taps);
//! cuSOLVER and a fused kernel, for up to 2048 taps.
std::unique_ptr<adaptive_filter> make_adaptive_filter_cuda(dev::device& gpu, int taps);

} // namespace gr::gpudsp::passive
