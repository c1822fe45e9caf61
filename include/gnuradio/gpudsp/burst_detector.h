// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

struct burst_settings {
    int bins = 0;
    int train = 0;     //!< The rows of a bin's quietest stretch, which gives its floor.
    double pfa = 1e-6; //!< Of one cell.
    int looks = 0;     //!< Spectra per row; 0 reads `average` from the frame tag.
    int min_rows = 2;  //!< Shorter bursts are not reported.
    int max_gap = 1;   //!< The rows of a pause that is bridged, if more than 10 ms.
    int relearn_rows = 10000; //!< How far the floor looks back.
};

/*!
 * \brief Finds the transmissions in power_spectrum's rows.
 *
 * Each is sent once on `bursts` when it ends, and a carrier also on `active` each second
 * while it is on. The noise is sent on `floor`. A retune or a gap in the stream ends all
 * signals. The scanner block makes rows that suit it.
 */
class GPUDSP_API burst_detector : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<burst_detector>;

    //! For \p device, see dev::select().
    static sptr make(const burst_settings& settings, const std::string& device = "auto");
};

} // namespace gr::gpudsp
