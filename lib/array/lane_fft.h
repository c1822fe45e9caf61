// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "array/lanes.h"
#include <vector>

namespace gr::gpudsp {

//! Forward transforms of eight lines at once, one in each lane.
class lane_fft
{
public:
    static constexpr int max_prime = 127; //!< Of the factors of a length.

    explicit lane_fft(int length);

    //! In place, so the bins are left out of order.
    void run(lanes* points) const;

    //! Where run() leaves a bin.
    int place_of(int bin) const { return d_places[bin]; }

    //! Splits each part of the line into `radix` parts of `step` points.
    struct pass {
        int radix, step;
        std::vector<std::complex<float>>
            roots; //!< Of an odd radix, for half its bins and points.
        std::vector<std::complex<float>> twiddles; //!< `radix` for each of `step`.
    };

private:
    std::vector<pass> d_passes;
    std::vector<int> d_places{ 0 };
};

} // namespace gr::gpudsp
