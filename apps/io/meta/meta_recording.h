// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The files of GNU Radio's File Meta Sink.

#include "io/recording.h"

namespace gr::gpudsp::io {

//! Nothing unless \p path begins with such a header, or `path.hdr` does.
std::unique_ptr<recording> open_meta(const std::string& path,
                                     const recording_hints& hints,
                                     const warning_sink& warn);

} // namespace gr::gpudsp::io
