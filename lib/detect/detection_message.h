// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Detections as the vectors of a message.

#include "runtime/dicts.h"
#include <gnuradio/gpudsp/detection.h>
#include <vector>

namespace gr::gpudsp {

//! Adds all that cfar_2d's message holds about each of \p count detections.
void set_detections(pmt::pmt_t& message, const detection* hits, std::size_t count);

//! The reverse. Throws if \p message is not such a one.
std::vector<detection> detections_in(const pmt::pmt_t& message);

} // namespace gr::gpudsp
