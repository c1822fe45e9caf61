// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The filters that gpudsp_fir's flags describe. Each has an odd length but the average.

#include "io/tap_file.h"

namespace gr::gpudsp::apps {

io::tap_list moving_average(int length);

//! Reaches four \p sigma each way, and sums to 1.
io::tap_list gaussian(double sigma);

/*!
 * Kaiser-window filters. Frequencies are fractions of the sample rate. The gain is a half
 * at each edge, and 80 dB down from half of \p transition beyond it.
 */
io::tap_list low_pass(double edge, double transition);
io::tap_list high_pass(double edge, double transition);
//! Passes the mirror band too, with real taps, unless \p is_one_sided.
io::tap_list band_pass(double low, double high, double transition, bool is_one_sided);

//! The number of taps that these need, which may overflow an integer.
double kaiser_length(double transition);

} // namespace gr::gpudsp::apps
