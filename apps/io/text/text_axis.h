// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <complex>

namespace gr::gpudsp::io {

// Fewer powers than these may count, or look like an axis, by chance.
constexpr std::size_t shortest_count = 3, shortest_axis = 8;

//! A table's row or column, and the signs that it may be an axis.
struct cell_line {
    const std::complex<double>* first;
    std::size_t size, stride;

    //! NaN for a complex value, which no axis holds.
    double operator[](std::size_t index) const;

    bool counts_from(double start) const;
    //! Whether the cells always rise or always fall.
    bool is_ordered() const;
    //! Whether they do so by one step, as far as they were printed.
    bool is_even() const;
    //! Whether they rise, but for repeats from coarse print and one fall, as bins do.
    bool mostly_rises() const;
    //! Evenly or not.
    bool looks_like_axis() const
    {
        return size >= shortest_axis && (is_ordered() || is_even() || mostly_rises());
    }
};

} // namespace gr::gpudsp::io
