// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/fft/window.h>

namespace gr::gpudsp {

//! For the windows that take one.
inline double window_parameter(fft::window::win_type type, int length)
{
    switch (type) {
    case fft::window::WIN_EXPONENTIAL:
        return 40; // The fall to the ends, in dB.
    case fft::window::WIN_GAUSSIAN:
        return length / 6.0; // Sigma, in samples.
    case fft::window::WIN_TUKEY:
        return 0.5; // The share that tapers.
    default:
        return 6.76; // Kaiser's beta.
    }
}

//! GNU Radio's window, or ones for WIN_NONE and where it would be all ends.
inline std::vector<float> window_of(fft::window::win_type type, int length)
{
    return type == fft::window::WIN_NONE || length < 3
               ? std::vector<float>(length, 1)
               : fft::window::build(type, length, window_parameter(type, length));
}

} // namespace gr::gpudsp
