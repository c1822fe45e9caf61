// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <complex>

struct fftwf_plan_s;

namespace gr::gpudsp {

/*!
 * FFTW's complex transforms of one size, on the caller's arrays.
 *
 * Plans are made once a process, so these objects are cheap. Threads may share them.
 */
class fftw_plans
{
public:
    //! With several \p columns, a transform of each column of a matrix of \p size rows.
    explicit fftw_plans(int size, int columns = 1);

    /*!
     * Has FFTW time its ways to do a size, as stock blocks do, unless GNU Radio's wisdom
     * file has the result. Plans made later use it. Small sizes are measured unasked.
     */
    static void measure(int size, bool forward);

    // Not scaled. The arrays are distinct and aligned to 64 bytes.
    void forward(const std::complex<float>* in, std::complex<float>* out) const;
    void inverse(const std::complex<float>* in, std::complex<float>* out) const;

private:
    fftwf_plan_s* d_forward;
    fftwf_plan_s* d_inverse;
};

} // namespace gr::gpudsp
