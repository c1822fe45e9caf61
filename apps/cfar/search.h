// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "options.h"

namespace gr::gpudsp::apps {

//! Prints the detections as CSV: frame by frame, and in each the strongest first.
void search(const cfar_options& options, const io::warning_sink& warn);

} // namespace gr::gpudsp::apps
