// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/text/text_axis.h"
#include <algorithm>
#include <limits>

namespace gr::gpudsp::io {

double cell_line::operator[](std::size_t index) const
{
    const std::complex<double> value = first[index * stride];
    return value.imag() == 0 ? value.real() : std::numeric_limits<double>::quiet_NaN();
}

bool cell_line::counts_from(double start) const
{
    for (std::size_t i = 0; i < size; ++i)
        if ((*this)[i] != start + static_cast<double>(i))
            return false;
    return size > 1;
}

bool cell_line::is_ordered() const
{
    const cell_line& cells = *this;
    for (std::size_t i = 1; i < size; ++i)
        if (!((cells[i] - cells[i - 1]) * (cells[1] - cells[0]) > 0))
            return false;
    return size > 1;
}

bool cell_line::mostly_rises() const
{
    const cell_line& cells = *this;
    std::size_t rises = 0, falls = 0;
    for (std::size_t i = 1; i < size && falls <= 1; ++i) {
        rises += cells[i] > cells[i - 1];
        falls += !(cells[i] >= cells[i - 1]);
    }
    return falls <= 1 && rises >= shortest_axis && size >= 2 * shortest_axis;
}

bool cell_line::is_even() const
{
    if (size < shortest_axis)
        return false;
    const double begin = (*this)[0], end = (*this)[size - 1];
    const double step = (end - begin) / static_cast<double>(size - 1);
    const double rounding =
        std::numeric_limits<float>::epsilon() * std::max(std::abs(begin), std::abs(end));
    for (std::size_t i = 0; i < size; ++i) {
        const double error = (*this)[i] - (begin + step * static_cast<double>(i));
        if (!(std::abs(error) <= std::abs(step) / 4 + rounding))
            return false;
    }
    return step != 0;
}

} // namespace gr::gpudsp::io
