// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/input_file.h"
#include <sndfile.h>

namespace gr::gpudsp::io {

//! Walks the pages of an Ogg file. libsndfile stops at the end of the first stream.
std::optional<std::string> find_ogg_loss(input_file& file);

//! Why libsndfile will give fewer samples than were recorded, where it reports no error.
std::optional<std::string> find_loss(input_file& file, SNDFILE* sound);

} // namespace gr::gpudsp::io
