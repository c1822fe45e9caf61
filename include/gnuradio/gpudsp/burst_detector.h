// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

using frequency_ranges = std::vector<std::pair<double, double>>;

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

    static sptr make(const burst_settings& settings, const std::string& device = "auto");

    /*!
     * Leaves out the signals that are centred in one of \p ranges, in Hz,
     * or weaker than \p min_snr_db. A carrier that has been sent stays in until its end.
     */
    virtual void ignore(const frequency_ranges& ranges, double min_snr_db) = 0;
    //! How many signals that has left out in this run.
    virtual std::uint64_t left_out() const = 0;
};

} // namespace gr::gpudsp
