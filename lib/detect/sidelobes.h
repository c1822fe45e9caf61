// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <pmt/pmt.h>
#include <limits>
#include <vector>

namespace gr::gpudsp {

//! What the maker of a map knows of an echo's response along one axis.
struct axis_response {
    //! For each distance in cells, the most power there over that in the echo's peak.
    std::vector<float> levels;
    //! If the axis is a Fourier transform's, its size, around which sidelobes wrap.
    int period = 0;
    //! The factors that flatten the noise, and so raise sidelobes. Empty if all are 1.
    std::vector<float> gains;
    //! Where a pulse is cut off by the row's end, `levels` do not hold. From this cell
    //! on, so little of it is left that an echo within reach may leave any peak.
    int end = std::numeric_limits<int>::max();

    //! That of a transform of \p size points, after \p window.
    static axis_response of_window(const std::vector<float>& window, int size);

    int distance(int echo, int cell) const;
    //! The power that an echo in one cell may have in another, over its own.
    float level(int echo, int cell) const;
};

//! `sidelobes` in a map's `frame` tag.
struct sidelobe_model {
    axis_response rows, cols;

    //! Knows nothing if \p dict is not such a one.
    static sidelobe_model from(const pmt::pmt_t& dict);
    pmt::pmt_t to_pmt() const;
};

} // namespace gr::gpudsp
