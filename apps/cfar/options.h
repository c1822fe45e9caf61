// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "command.h"
#include "io/matrix_file.h"
#include <gnuradio/gpudsp/cfar_settings.h>

namespace gr::gpudsp::apps {

struct cfar_options {
    std::string path;
    io::matrix_hints hints;
    cfar_2d_settings settings; //!< Without the frame's size.
    std::string device;
    bool is_device_open = false; //!< The user has named none.
    bool is_db = false;
    bool peaks_only = false;
};

void declare_cfar_options(command& call);
cfar_options read_cfar_options(const command& call);

} // namespace gr::gpudsp::apps
