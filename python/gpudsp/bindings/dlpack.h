// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"

namespace gr::gpudsp::bindings {

/*!
 * Borrows the memory of an object with `__dlpack__`: as a NumPy array if it is on the
 * host, and else as an object with `__cuda_array_interface__`.
 */
py::object from_dlpack(const char* name, const py::object& tensor);

} // namespace gr::gpudsp::bindings
