// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// All SigMF metadata is written here: that of logs, filtered recordings and extracts.

#include "log/staged_file.h"
#include <nlohmann/json.hpp>

namespace gr::gpudsp::io {

//! Metadata for a new file, with all of \p origin that does not refer to its own files.
nlohmann::ordered_json new_sigmf(const std::string& datatype,
                                 nlohmann::ordered_json origin = {});

//! Sorts the annotations, and writes and closes \p file. The caller commits it.
void write_sigmf(staged_file& file, nlohmann::ordered_json metadata);

} // namespace gr::gpudsp::io
