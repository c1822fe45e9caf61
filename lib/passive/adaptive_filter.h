// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A FIR filter whose taps are solved for on the device, and stay there.

#include "passive/correlator.h"

namespace gr::gpudsp::passive {

// The least-squares problem of a frame, in doubles. The steps are for for_each().

struct alignas(16) precise {
    double re, im;

    //! Adds `factor conj(a) b`.
    GPUDSP_SHARED void add(double factor, iq a, iq b)
    {
        re += factor * (double{ a.re } * b.re + double{ a.im } * b.im);
        im += factor * (double{ a.re } * b.im - double{ a.im } * b.re);
    }
};

//! Sums runs of `length` samples, the last maybe short, and scales each sum.
struct sum_runs {
    signal_view in;
    int samples, length;
    double scale;
    iq* out;

    GPUDSP_SHARED void operator()(int /*row*/, int run) const
    {
        precise sum{};
        for (int n = run * length; n < samples && n < (run + 1) * length; ++n)
            sum.add(scale, { 1, 0 }, in[n]);
        out[run] = { static_cast<float>(sum.re), static_cast<float>(sum.im) };
    }
};

//! For each of several correlations, sums its batches at each delay.
struct sum_batches {
    const iq* batches;
    precise* sums;
    int count, delays;

    GPUDSP_SHARED void operator()(int correlation, int delay) const
    {
        const iq* column = batches + std::int64_t{ correlation } * count * delays + delay;
        precise sum{};
        for (std::int64_t b = 0; b < count; ++b) {
            sum.re += column[b * delays].re;
            sum.im += column[b * delays].im;
        }
        sums[correlation * delays + delay] = sum;
    }
};

/*!
 * Fills one diagonal in the lower half of the column-major Gram matrix,
 * `G[i][j] = sum conj(r[n - i]) r[n - j]` over the frame.
 *
 * Its first column is the autocorrelation. Each step down a diagonal moves the frame back
 * by a sample. The Toeplitz matrix, which ignores that, leaves false peaks in a map.
 */
struct fill_gram {
    signal_view reference;
    int frame, delays;
    const precise* autocorrelation;
    precise* gram;

    GPUDSP_SHARED void operator()(int /*row*/, int diagonal) const
    {
        precise entry = autocorrelation[diagonal];
        if (diagonal == 0)
            entry = { entry.re + loading(), 0 };
        const signal_view end = reference.from(frame);
        gram[diagonal] = entry;
        for (int j = 1; diagonal + j < delays; ++j) {
            entry.add(1, reference[-diagonal - j], reference[-j]);
            entry.add(-1, end[-diagonal - j], end[-j]);
            gram[j * delays + diagonal + j] = entry;
        }
    }

private:
    //! Just enough to outweigh the float transforms' rounding, which grows with the
    //! greatest eigenvalue. The sum of the first column's magnitudes is about that.
    GPUDSP_SHARED double loading() const
    {
        precise sum{};
        for (int d = 0; d < delays; ++d) {
            sum.re += fabs(autocorrelation[d].re) + fabs(autocorrelation[d].im);
            sum.add(1, reference[-d], reference[-d]); // The frame itself may be silent.
        }
        return 2e-7 * sum.re;
    }
};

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
