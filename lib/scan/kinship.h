// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Which pieces are one transmission, and which are only another's by-products.

#include "scan/growth.h"

namespace gr::gpudsp::scan {

/*!
 * Joins the pieces of each transmission, across pauses of \p gap rows, and drops its key
 * clicks, images and harmonics. The strongest signal comes first.
 */
void join_pieces(spectrogram& rows, std::vector<piece>& pieces, int gap);

} // namespace gr::gpudsp::scan
