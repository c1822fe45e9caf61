// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/input_file.h"

namespace gr::gpudsp::io {

//! All of \p file as UTF-8, without a byte order mark. UTF-16 must begin with one.
std::string read_text(input_file& file, std::size_t max_bytes);

} // namespace gr::gpudsp::io
