// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/recorder.h"
#include "window_filter.h"

namespace gr::gpudsp::apps {

//! The filters of the threads that share a job.
std::vector<window_filter> make_workers(const fir_job& job, const std::string& device);

//! "cpu" if that would finish \p job before a GPU did, which must first be started.
std::string fastest_device(const fir_job& job);

/*!
 * Runs a job to its end, or to its first failure, which it throws.
 *
 * Each thread reads a window, filters it, and writes it when those before have been
 * written, so reading, computing and writing overlap. \p report gets the output frames so
 * far, several times per second. Returns their final number.
 */
std::uint64_t run_workers(std::vector<window_filter> workers,
                          window_reader input,
                          io::recorder& output,
                          const io::warning_sink& warn,
                          const std::function<void(std::uint64_t)>& report);

} // namespace gr::gpudsp::apps
