// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/channel_jobs.h"
#include "device/for_each.cuh"

namespace gr::gpudsp {

GPUDSP_GRID_JOB(channel::detect_job);
GPUDSP_GRID_JOB(channel::line_job);
GPUDSP_GRID_JOB(channel::steady_job);
GPUDSP_GRID_JOB(channel::measure_job);
GPUDSP_GRID_JOB(channel::squelch_job);
GPUDSP_GRID_JOB(channel::audio_job);
GPUDSP_GRID_JOB(channel::gather_job);

} // namespace gr::gpudsp
