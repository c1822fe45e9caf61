// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Removes a passive radar's direct path and clutter, by least squares.
 *
 * Input 0 is the reference r, and input 1 the surveillance channel s. With the lag
 * L = max(0, -delay_min), output 0 is `r[n - L]` and output 1 is
 * `s[n - L] - sum w[d] r[n - L - d]`, where w minimises that output's power in each
 * frame.
 */
class GPUDSP_API clutter_canceller : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<clutter_canceller>;

    //! All are in samples. There may be up to 2048 delays, both ends included. With
    //! \p remove_dc, each input first loses its mean over the frame.
    static sptr make(int frame,
                     int delay_min,
                     int delay_max,
                     bool remove_dc = false,
                     const std::string& device = "auto");

    //! The power of s over that of output 1, in the latest whole frame.
    virtual double suppression_db() const = 0;
    //! That frame's correlation coefficient of s with r, at each delay.
    virtual std::vector<gr_complex> correlation() const = 0;
};

} // namespace gr::gpudsp
