// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cmath>
#include <complex>

namespace gr::gpudsp {

//! exp(-2 pi i \p part / \p whole), rounded once.
inline std::complex<float> unit_root(int part, int whole)
{
    return std::complex<float>(std::polar(1.0, -2 * M_PI * part / whole));
}

} // namespace gr::gpudsp
