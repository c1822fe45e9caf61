// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/tap_file.h"

namespace gr::gpudsp::io {

//! A list, a table with one column of taps, or what gr_filter_design saves.
tap_list read_text_taps(const std::string& path, const warning_sink& warn);

} // namespace gr::gpudsp::io
