// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp::bindings {

//! Calls make() with the GIL released. The arguments have been converted with it held.
template <class Block, class... Arguments>
auto make(const Arguments&... arguments)
{
    return without_gil([&] { return Block::make(arguments...); });
}

//! The Python class of a block that computes.
template <class Block, class Base = device_block>
auto bind_block(py::module_& module, const std::string& name, const char* help)
{
    return py::class_<Block, Base, std::shared_ptr<Block>>(module, name.c_str(), help);
}

void bind_array_blocks(py::module_& module);
void bind_filters(py::module_& module);
void bind_cfar(py::module_& module);
void bind_monitoring(py::module_& module);
void bind_python_block(py::module_& module);
void bind_radar(py::module_& module);
void bind_passive_radar(py::module_& module);
void bind_kernel(py::module_& module);

} // namespace gr::gpudsp::bindings
