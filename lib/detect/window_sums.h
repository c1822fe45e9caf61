// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "vectorize.h"
#include <algorithm>
#include <vector>

namespace gr::gpudsp {

//! to[i] = a[i] + b[i]. \p to may be \p a.
GPUDSP_VECTORIZE static void
add(float* to, const float* a, const float* b, std::size_t count)
{
    for (std::size_t i = 0; i < count; ++i)
        to[i] = a[i] + b[i];
}

/*!
 * Sums over a sliding window, made of sums over 1, 2, 4, ... cells.
 *
 * A running sum would be cheaper, but subtracts: after one huge cell has left it, what
 * remains is rounding error. Here a cell takes part only in the windows that hold it.
 */
class window_sums
{
public:
    //! \p max_cells bounds what one call reads.
    explicit window_sums(std::size_t max_cells) : d_even(max_cells), d_odd(max_cells) {}

    //! to[i] = from[i] + from[i + stride] + ..., \p length terms, for i below \p count.
    void operator()(float* to,
                    const float* from,
                    std::size_t count,
                    std::size_t stride,
                    std::size_t length)
    {
        if (length == 0)
            std::fill_n(to, count, 0.0F);

        // `from` holds sums of `width` cells. Each set bit of the length adds one.
        std::size_t covered = 0;
        for (std::size_t width = 1; covered < length; width *= 2) {
            if (length == 2 * width) {
                add(to, from, from + width * stride, count);
                return;
            }
            if ((length & width) != 0) {
                if (covered == 0)
                    std::copy_n(from, count, to);
                else
                    add(to, to, from + covered * stride, count);
                covered += width;
            }
            if (covered < length) {
                add(d_even.data(),
                    from,
                    from + width * stride,
                    count + (length - 2 * width) * stride);
                from = d_even.data();
                d_even.swap(d_odd);
            }
        }
    }

private:
    std::vector<float> d_even, d_odd;
};

} // namespace gr::gpudsp
