// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/capture.h"

namespace gr::gpudsp::io {

//! The centre and the time in the body of a WAV's auxi chunk, where it has them.
capture capture_in_auxi(const std::string& body);

} // namespace gr::gpudsp::io
