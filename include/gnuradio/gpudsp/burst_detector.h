// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

struct burst_settings {
    int bins = 0;
    int train = 0;            //!< Quiet cells averaged for a bin's noise.
    double pfa = 1e-6;        //!< Of one cell.
    int looks = 0;            //!< Spectra per row; 0 reads `average` from the frame tag.
    int min_rows = 2;         //!< Shorter bursts are not reported.
    int max_gap = 1;          //!< Rows without a detection that a burst may bridge.
    int relearn_rows = 10000; //!< A rise that lasts this long is the new floor.
};

/*!
 * \brief Finds bursts in power_spectrum's rows, and sends one `bursts` message for each.
 *
 * A bin's noise is the mean of its last `train` quiet cells. Quiet means no detection
 * within 2 bins and 8 rows, so a wide or long burst cannot hide itself. The first `train`
 * rows only train. A retune or a gap in the stream closes all bursts and retrains.
 */
class GPUDSP_API burst_detector : public device_block
{
public:
    using sptr = std::shared_ptr<burst_detector>;

    //! For \p device, see dev::select().
    static sptr make(const burst_settings& settings, const std::string& device = "auto");

protected:
    using device_block::device_block;
};

} // namespace gr::gpudsp
