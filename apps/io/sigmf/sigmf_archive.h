// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/input_file.h"
#include <memory>

namespace gr::gpudsp::io {

//! Whether the name ends in .sigmf, or in that and .gz, .zip or the like.
bool is_sigmf_archive(const std::string& path);

//! The name and the text of an archive's .sigmf-meta. Fails unless it has exactly one.
std::pair<std::string, std::string> archived_metadata(const std::string& path);

//! A plain tar's member is read in place, and any other from a temporary copy.
std::unique_ptr<input_file> open_archived(const std::string& path,
                                          const std::string& member);

} // namespace gr::gpudsp::io
