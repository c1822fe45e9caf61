// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/growth.h"

namespace gr::gpudsp::scan {

//! A transmission, over as many blocks of rows as it lasts.
struct track {
    double start = 0, end = 0; //!< In rows, from the first sample after a retune.
    curve spectrum;            //!< The power above the noise, summed over the rows.
    float peak = 0;
    bool was_on_at_start = false;
    bool is_doubtful = false; //!< Only one block, which it filled, shows it; or another
                              //!< track has taken it over.
    double announced = 0;     //!< Its length when it was last reported as active.

    // As last seen.
    range core, reach;
    double power = 0;
    bool overloads = false;
};

/*!
 * Follows transmissions from one block of rows to the next, across pauses of \p gap rows.
 * Blocks overlap, so a signal near a boundary is seen in both, and each measures only its
 * \p own rows. \p signals were found in the block that begins at \p first_row.
 */
void extend_tracks(std::vector<track>& open,
                   const std::vector<piece>& signals,
                   std::int64_t first_row,
                   range own,
                   int gap);

} // namespace gr::gpudsp::scan
