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

//! GNU Radio's base classes offer to change the ratio, which buffers and plans are made
//! for.
template <class Type>
void fix_ratio(Type& type)
{
    for (const std::string ratio : { "decimation", "interpolation" })
        if (py::hasattr(type, ("set_" + ratio).c_str()))
            type.def(("set_" + ratio).c_str(),
                     [ratio](const py::object& block, const py::object& value) {
                         const py::object fixed = block.attr(ratio.c_str())();
                         if (!value.equal(fixed))
                             refuse(ratio,
                                    value,
                                    py::str("stay {}; make a new block").format(fixed));
                     });
}

//! The Python class of a block that computes, below GNU Radio's \p Base.
template <class Block, class Base>
auto bind_block(py::module_& module, const std::string& name, const char* help)
{
    py::class_<Block, Base, device_block, std::shared_ptr<Block>> type(
        module, name.c_str(), help);
    fix_ratio(type);
    return type;
}

void bind_array_blocks(py::module_& module);
void bind_filters(py::module_& module);
void bind_cfar(py::module_& module);
void bind_monitoring(py::module_& module);
void bind_radar(py::module_& module);
void bind_kernel(py::module_& module);

} // namespace gr::gpudsp::bindings
