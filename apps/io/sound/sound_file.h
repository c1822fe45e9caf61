// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// WAV, and the other formats of libsndfile.

#include "io/recorder.h"

namespace gr::gpudsp::io {

//! libsndfile's code for an extension such as ".wav", with no encoding unless the
//! extension implies one; 0 if it is not that of a sound file.
int sound_format_of(const std::string& extension);

std::unique_ptr<recording> open_sound(const std::string& path, const warning_sink& warn);

//! Keeps the origin's encoding if the format has it, else takes the most exact.
std::unique_ptr<recorder> make_sound_recorder(const recorder_settings& settings,
                                              const warning_sink& warn);

} // namespace gr::gpudsp::io
