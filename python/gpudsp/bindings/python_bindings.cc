// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/system_info.h>

namespace gr::gpudsp::bindings {

//! Stock decimators and interpolators have a setter too. Ours says why it cannot work.
template <class Type>
static void
bind_ratio(Type& type, const std::string& name, unsigned (device_block::*getter)() const)
{
    type.def(name.c_str(), getter)
        .def(("set_" + name).c_str(),
             [=](const device_block& block, const py::object& value) {
                 const unsigned fixed = (block.*getter)();
                 if (!value.equal(py::int_(fixed)))
                     argument{ name, value }.refuse(
                         fmt::format("stay {}; make a new block", fixed));
             });
}

static void bind_device_block(py::module_& module)
{
    py::class_<device_block, block, basic_block, std::shared_ptr<device_block>> type(
        module, "device_block", "What every block that computes on a device offers.");
    bind_ratio(type, "decimation", &device_block::decimation);
    bind_ratio(type, "interpolation", &device_block::interpolation);
    type.def("device", &device_block::device, "'cpu' or 'cuda:N'.")
        .def("error", &device_block::error, "'', or the fault that stopped the block.")
        .def(
            "stats",
            [](const device_block& block) {
                const block_stats stats = block.stats();
                return py::dict("calls"_a = stats.calls,
                                "bytes_uploaded"_a = stats.bytes_uploaded,
                                "bytes_downloaded"_a = stats.bytes_downloaded);
            },
            "A dict of calls, bytes_uploaded and bytes_downloaded.")
        .def("set_max_latency",
             &device_block::set_max_latency,
             "seconds"_a,
             "The longest that the block waits to fill a batch.")
        .def("max_latency", &device_block::max_latency)
        .def("set_expected_rate",
             &device_block::set_expected_rate,
             "items_per_second"_a,
             "An optional hint: the next start sizes the buffers for this input rate.")
        .def("expected_rate", &device_block::expected_rate);
}

} // namespace gr::gpudsp::bindings

PYBIND11_MODULE(gpudsp_python, module)
{
    using namespace gr::gpudsp::bindings;
    py::module_::import("gnuradio.gr");
    module.attr("__version__") = gr::gpudsp::version();

    bind_device_block(module);
    bind_filters(module);
    bind_channels(module);
    bind_array_blocks(module);
    bind_cfar(module);
    bind_monitoring(module);
    bind_radar(module);
    bind_python_block(module);
    bind_kernel(module);
}
