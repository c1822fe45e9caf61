// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/api.h>
#include <utility>

namespace gr::gpudsp {

/*!
 * \brief Follows target_extractor's `targets` from frame to frame, and sends `tracks`.
 *
 * A message has `frame`, `rx_time`, and for the confirmed tracks the vectors `id`,
 * `range`, `velocity`, `snr_db`, `missed` and, if the targets have it, `angle_deg`.
 */
class GPUDSP_API tracker : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<tracker>;

    /*!
     * A track is confirmed by `confirm.first` detections in `confirm.second` frames, and
     * ends after more than \p drop_after frames without one. \p max_acceleration is in
     * m/s^2.
     */
    static sptr make(std::pair<int, int> confirm = { 3, 5 },
                     int drop_after = 5,
                     double max_acceleration = 20);
};

} // namespace gr::gpudsp
