// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// All SigMF metadata is written here: that of logs, filtered recordings and extracts.

#include "log/staged_file.h"
#include <nlohmann/json.hpp>

namespace gr::gpudsp::io {

using json = nlohmann::ordered_json;

/*!
 * The position that SigMF metadata gives to its file's first sample.
 *
 * That is `core:offset`. But some writers count from the file's start all the same, which
 * shows in a capture that lies before the offset.
 */
std::uint64_t sigmf_first_position(const json& metadata);

//! Metadata for a new file, with all of \p origin that does not refer to its own files.
json new_sigmf(const std::string& datatype, json origin = {});

//! Sorts the annotations, and writes and closes \p file. The caller commits it.
void write_sigmf(staged_file& file, json metadata);

} // namespace gr::gpudsp::io
