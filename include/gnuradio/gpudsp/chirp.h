// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/api.h>
#include <gnuradio/gr_complex.h>
#include <vector>

namespace gr::gpudsp {

/*!
 * A sweep from `-bandwidth / 2` up to `bandwidth / 2`, with zero phase at `samples / 2`.
 * Zeros follow it up to \p period, unless that is 0.
 */
GPUDSP_API std::vector<gr_complex>
chirp(int samples, double bandwidth, double samp_rate, int period = 0);

} // namespace gr::gpudsp
