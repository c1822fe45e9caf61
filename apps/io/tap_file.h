// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/recording.h"
#include <complex>

namespace gr::gpudsp::io {

struct tap_list {
    std::vector<std::complex<float>> taps; //!< Finite, and at least one.
    bool is_complex = false;
    double rate = 0; //!< The sample rate that the file states, or 0.
};

/*!
 * Reads text, .npy, raw floats or a sound file's impulse response. What is wrong or
 * ambiguous throws std::runtime_error, with the file, the line and the cause.
 * \p columns is the user's --columns, or empty.
 */
tap_list
read_taps(const std::string& path, const std::string& columns, const warning_sink& warn);

} // namespace gr::gpudsp::io
