// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/api.h>
#include <cstdint>
#include <memory>
#include <string>

namespace gr::gpudsp::kernel {

//! Uninitialised host memory, pinned if \p device is a GPU, which then copies it faster.
GPUDSP_API std::shared_ptr<void> allocate(std::size_t bytes,
                                          const std::string& device = "auto");

/*!
 * Waits for another library's work on a GPU's array, before one of ours uses it.
 * \p stream is a cudaStream_t, or 0 for all the work on \p device.
 */
GPUDSP_API void wait_for(const std::string& device, std::uintptr_t stream = 0);

} // namespace gr::gpudsp::kernel
