// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/sidelobes.h"
#include <gnuradio/gpudsp/range_doppler.h>
#include <array>

namespace gr::gpudsp {

//! What is done along the pulses of a frame: MTI, window, and the scale of the result.
struct doppler_design {
    explicit doppler_design(const range_doppler_settings& settings);

    //! Row p becomes `sum canceller[t] * row[p - t]`, over t up to `order`.
    std::array<float, 3> canceller{ 1, 0, 0 };
    int order = 0;
    bool removes_mean;

    //! For each pulse: the window, and the phase ramp that puts zero Doppler in the
    //! middle. The first `order` are zero, since those pulses lack their predecessors.
    std::vector<gr_complex> weights;
    //! For each row of the map, a factor on its power.
    std::vector<float> gains;
    //! If `removes_mean`, for each row, a constant's value there over that at zero
    //! Doppler.
    std::vector<gr_complex> leaks;
    axis_response response;
};

} // namespace gr::gpudsp
