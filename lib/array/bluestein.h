// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "array/unit_root.h"
#include <cstdint>
#include <vector>

namespace gr::gpudsp {

/*!
 * Bluestein's way to transform any size. Since 2 n k = n^2 + k^2 - (k - n)^2, a transform
 * is a product with a chirp, a convolution with its conjugate, and that product again.
 */
struct bluestein {
    std::vector<std::complex<float>>
        chirp;                             //!< With zeros up to half of the taps' length.
    std::vector<std::complex<float>> taps; //!< Circular, and divided by their length.

    //! \p length, of the convolution, is at least twice \p size.
    bluestein(int size, bool forward, int length) : chirp(length / 2), taps(length)
    {
        for (int n = 0; n < size; ++n) {
            const auto part = static_cast<int>(std::int64_t{ n } * n % (2 * size));
            chirp[n] = unit_root(forward ? part : -part, 2 * size);
            taps[n] = taps[(length - n) % length] =
                std::conj(chirp[n]) / static_cast<float>(length);
        }
    }
};

} // namespace gr::gpudsp
