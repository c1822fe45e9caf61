// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A .npy file as a recording. With two dimensions, the second counts the channels, unless
// it is too long for that and the first is not.

#include "io/recorder.h"

namespace gr::gpudsp::io {

std::unique_ptr<recording> open_npy(const std::string& path, const warning_sink& warn);

std::unique_ptr<recorder> make_npy_recorder(const recorder_settings& settings,
                                            const sample_format& format);

} // namespace gr::gpudsp::io
