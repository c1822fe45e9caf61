// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Which pieces are one transmission, and which are only another's by-products.

#include "scan/growth.h"

namespace gr::gpudsp::scan {

//! Joins the pieces of each transmission, across pauses of \p gap rows. Strongest first.
std::vector<piece>
join_pieces(const spectrogram& rows, std::vector<piece> pieces, int gap);

//! Gives sidebands to their signals, and drops key clicks, images and harmonics.
void drop_products(spectrogram& rows, std::vector<piece>& signals);

} // namespace gr::gpudsp::scan
