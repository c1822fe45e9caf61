// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "array/lane_fft.h"
#include <optional>

namespace gr::gpudsp {

/*!
 * A long transform on the CPU, in Bailey's four steps.
 *
 * The points are a matrix, as square as can be. Its columns are transformed, then turned
 * by twiddles, and then its rows. Eight lines at a time stay in the first cache, which
 * FFTW's plans for long transforms do not.
 */
class matrix_fft
{
public:
    //! None if \p size has a prime factor over 127, or makes no matrix of 8 by 8 or more.
    static std::optional<matrix_fft> of(int size, bool forward);

    //! Of \p in times \p weights, which may be null. Not scaled. \p out may be \p in.
    void
    run(const std::complex<float>* in, const float* weights, std::complex<float>* out);

private:
    matrix_fft(int height, int width, bool forward);

    void transform_columns(const std::complex<float>* in, const float* weights);
    void transform_rows(std::complex<float>* out);

    int d_height, d_width;
    int d_pitch; //!< Of `d_rows`. Odd, so that a column's points meet in no cache set.
    bool d_forward;
    lane_fft d_down, d_across;
    std::vector<lanes> d_twiddles; //!< Band after band of columns.
    std::vector<lanes> d_columns;  //!< One band.
    std::vector<lanes> d_rows;     //!< Band after band.
};

} // namespace gr::gpudsp
