// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/sample_format.h"

namespace gr::gpudsp::io {

//! What a recorder has put in a file's name.
struct name_facts {
    std::optional<sample_format> format;
    std::optional<double> rate, centre;
    std::string datetime;

    //! Only whole patterns count: "lowpass_100kHz" tells nothing.
    static name_facts of(const std::string& path);
};

} // namespace gr::gpudsp::io
