// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/fft/window.h>

namespace gr::gpudsp {

//! GNU Radio's window, or ones for WIN_NONE and where it would be all ends.
inline std::vector<float> window_of(fft::window::win_type type, int length)
{
    constexpr double kaiser_beta = 6.76;
    return type == fft::window::WIN_NONE || length < 3
               ? std::vector<float>(length, 1)
               : fft::window::build(type, length, kaiser_beta);
}

} // namespace gr::gpudsp
