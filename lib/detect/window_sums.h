// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstddef>
#include <vector>

namespace gr::gpudsp {

//! to[i] = a[i] + b[i]. \p to may be \p a.
void add(float* to, const float* a, const float* b, std::size_t count);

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
                    std::size_t length);

private:
    std::vector<float> d_even, d_odd;
};

} // namespace gr::gpudsp
