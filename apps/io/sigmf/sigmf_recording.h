// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/recorder.h"

namespace gr::gpudsp::io {

struct sigmf_paths {
    std::string metadata, data;

    //! From either of the two names, in either case.
    static sigmf_paths of(const std::string& path);
};

//! By either file of a pair, or an archive. A \p centre replaces the captures' own.
std::unique_ptr<recording> open_sigmf(const std::string& path,
                                      std::optional<double> centre,
                                      const warning_sink& warn);

//! Keeps the origin's metadata, with its rate, frequencies and positions brought up to
//! date.
std::unique_ptr<recorder> make_sigmf_recorder(const recorder_settings& settings,
                                              const sample_format& format);

} // namespace gr::gpudsp::io
