// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/for_each.cuh"
#include "radar/echoes.h"
#include "radar/map_steps.h"

namespace gr::gpudsp {

GPUDSP_GRID_JOB(echoes);
GPUDSP_GRID_JOB(conditioning);
GPUDSP_GRID_JOB(map_power);

} // namespace gr::gpudsp
