// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/api.h>
#include <vector>

namespace gr::gpudsp {

//! A rectangle, bounds included, in the units of the frame's axes, or else in cells.
struct exclusion {
    double row_lo, row_hi, col_lo, col_hi;
};

/*!
 * \brief Turns cfar_2d's `detections` into `targets`: the peaks, in the axes' units.
 *
 * A message has `frame`, the frame's `rx_time`, `row_axis` and `col_axis` if known, and
 * the vectors `row` and `col` (the cells), `snr_db`, and one named after each axis, which
 * includes the peak's offset in its cell.
 */
class GPUDSP_API target_extractor : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<target_extractor>;

    //! Peaks below \p min_snr_db, or within one of \p exclude, are left out. So are a
    //! stronger echo's sidelobes, if \p drop_sidelobes. Detections of several channels
    //! give `angle_deg`, for a uniform line of antennas \p spacing wavelengths apart.
    static sptr make(double min_snr_db = 0,
                     const std::vector<exclusion>& exclude = {},
                     bool drop_sidelobes = true,
                     double spacing = 0.5);

    virtual void set_min_snr_db(double min_snr_db) = 0;
    virtual double min_snr_db() const = 0;
};

} // namespace gr::gpudsp
