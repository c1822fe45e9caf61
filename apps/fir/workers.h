// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "fir_job.h"
#include "io/recorder.h"
#include "progress.h"

namespace gr::gpudsp::apps {

/*!
 * Runs a job to its end, or to its first failure, which it throws. Returns the number of
 * output frames, and the device that computed them.
 *
 * Each thread reads a window, filters it, and writes it when those before have been
 * written, so reading, computing and writing overlap.
 */
std::pair<std::uint64_t, std::string> run_workers(const fir_job& job,
                                                  io::recording::uptr input,
                                                  io::recorder& output,
                                                  const progress& bar);

} // namespace gr::gpudsp::apps
