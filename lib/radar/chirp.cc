// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include <gnuradio/gpudsp/chirp.h>

namespace gr::gpudsp {

std::vector<gr_complex> chirp(int samples, double bandwidth, double samp_rate, int period)
{
    require_range("samples", samples, 1, max_cells);
    require_positive("samp_rate", samp_rate);
    const std::string rule = fmt::format("be from 0 to samp_rate, {}", samp_rate);
    require(bandwidth >= 0 && bandwidth <= samp_rate, "bandwidth", bandwidth, rule);
    std::vector<gr_complex> sweep(
        period == 0 ? samples : require_range("period", period, samples, max_cells));
    for (int n = 0; n < samples; ++n) {
        const double from_middle = n - samples / 2.0;
        sweep[n] = std::polar(
            1.0, M_PI * bandwidth / samp_rate / samples * from_middle * from_middle);
    }
    return sweep;
}

} // namespace gr::gpudsp
