// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/for_each.cuh"
#include "radar/echoes.h"

namespace gr::gpudsp {

GPUDSP_GRID_JOB(echoes);

} // namespace gr::gpudsp
