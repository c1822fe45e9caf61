// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp::bindings {

void bind_filters(py::module_& module);
void bind_cfar(py::module_& module);
void bind_kernel(py::module_& module);

} // namespace gr::gpudsp::bindings
