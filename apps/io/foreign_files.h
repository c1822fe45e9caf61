// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Files that would be misread as raw samples, and what to tell their user.

#include <optional>
#include <string>
#include <string_view>

namespace gr::gpudsp::io {

//! Such as "text" or "compressed audio or video", if the extension promises that.
std::optional<std::string> foreign_kind(const std::string& path);

//! Such as "WAV", if a file's first bytes are the header of that.
std::optional<std::string> header_kind(std::string_view start);

/*!
 * Throws std::runtime_error for a .mat file, unless libsndfile wrote it. That library
 * opens others too, and takes all that follows the first variable's name for its samples.
 */
void refuse_matlab_file(const std::string& path);

} // namespace gr::gpudsp::io
