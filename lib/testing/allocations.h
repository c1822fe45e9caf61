// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstdint>

namespace gr::gpudsp::testing {

//! How often this thread has called operator new.
std::uint64_t allocations_on_this_thread();

} // namespace gr::gpudsp::testing
