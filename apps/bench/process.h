// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gr::gpudsp::bench {

//! Runs a program to its end. Returns what it printed, or nothing if it failed.
std::optional<std::string> output_of(std::vector<std::string> command);

//! A path below the folder that gpudsp_bench is installed in.
std::string installed(const std::string& path);

} // namespace gr::gpudsp::bench
