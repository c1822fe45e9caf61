// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Files that would be misread as raw samples, and what to tell their user.

#include "io/input_file.h"
#include <optional>
#include <string>
#include <string_view>

namespace gr::gpudsp::io {

//! Such as "text" or "compressed audio or video", if the extension promises that.
std::optional<std::string> foreign_kind(const std::string& path);

//! Fails, with the way to convert it, if the name or the header is of a format not read.
void refuse_foreign(const std::string& path, const input_file& file);

//! Whether these are the first bytes of a header of GNU Radio's File Meta Sink.
bool is_meta_header(std::string_view start);

//! Such as "WAV", if a file's first bytes are the header of that.
std::optional<std::string> header_kind(std::string_view start);

/*!
 * Throws std::runtime_error for a .mat file, unless libsndfile wrote it. That library
 * opens others too, and takes all that follows the first variable's name for its samples.
 */
void refuse_matlab_file(const std::string& path);

} // namespace gr::gpudsp::io
