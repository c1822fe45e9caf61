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
};

} // namespace gr::gpudsp
