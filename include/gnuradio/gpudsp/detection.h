// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstdint>

namespace gr::gpudsp {

struct detection {
    std::int64_t frame;
    std::int32_t row, col;
    float power, noise;
    //! A peak's offset from its cell, by a parabola through the log powers; else 0.
    float row_frac, col_frac;
    //! The maximum of its 3 x 3 neighbourhood. The first wins a tie.
    bool peak;

    // Only the cfar_2d block measures these, and only at peaks.

    //! 1 if the cells beside it in its row form a ridge, as sidelobes do, plus 2 if those
    //! in its column do.
    std::uint8_t ridge;
    //! The noise nearby, without other echoes and sidelobes.
    float floor;
};

} // namespace gr::gpudsp
