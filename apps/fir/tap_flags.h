// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "command.h"
#include "io/tap_file.h"

namespace gr::gpudsp::apps {

//! Takes k, M or G after the number, and then Hz. Nothing if the option is not given.
std::optional<double> hertz_from(const command& call, const std::string& name);

//! Throws unless the flags name exactly one filter.
void check_tap_flags(const command& call);

//! The filter that the flags describe, for samples at \p rate (0 if unknown).
io::tap_list taps_from(const command& call, double rate, bool is_complex);

} // namespace gr::gpudsp::apps
