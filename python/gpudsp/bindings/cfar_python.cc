// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include "cfar_arguments.h"
#include <gnuradio/gpudsp/cfar_1d.h>
#include <gnuradio/gpudsp/cfar_2d.h>

namespace gr::gpudsp::bindings {

void bind_cfar(py::module_& module)
{
    using namespace py::literals;

    py::class_<cfar_block, device_block, std::shared_ptr<cfar_block>>(
        module, "cfar_block", "What both CFAR blocks offer.")
        .def(
            "factor", &cfar_block::factor, releases_gil(), "The factor of a full window.")
        .def("pfa", &cfar_block::pfa, releases_gil())
        .def("set_factor",
             &cfar_block::set_factor,
             "factor"_a,
             releases_gil(),
             "Fixes the factor; 0 returns to the one solved for pfa().")
        .def("set_pfa",
             &cfar_block::set_pfa,
             "pfa"_a,
             releases_gil(),
             "Solves the factor for pfa, in place of any fixed one.")
        .def("set_threshold",
             &cfar_block::set_threshold,
             "pfa"_a,
             "factor"_a,
             releases_gil(),
             "Both at once; a positive factor wins.");

    py::class_<cfar_1d, cfar_block, cfar_1d::sptr>(
        module,
        "cfar_1d",
        "A constant-false-alarm-rate detector along a stream of linear power.\n\n"
        "Output 0 is the value at a detection and 0 elsewhere; output 1 is the "
        "threshold. Both lag the input by train + guard items.")
        .def(py::init([](const py::object& train,
                         const py::object& guard,
                         const std::string& method,
                         double pfa,
                         double factor,
                         const py::object& rank,
                         const py::object& looks,
                         const std::string& device) {
                 return without_gil([&device,
                                     train = to_int("train", train),
                                     guard = to_int("guard", guard),
                                     rule = to_rule(method, pfa, factor, rank, looks)] {
                     return cfar_1d::make(train, guard, rule, device);
                 });
             }),
             "train"_a,
             "guard"_a,
             "method"_a = "ca",
             "pfa"_a = 1e-6,
             "factor"_a = 0.0,
             "rank"_a = 0,
             "looks"_a = 1,
             py::kw_only(),
             "device"_a = "auto");

    py::class_<cfar_2d, cfar_block, cfar_2d::sptr> frames(
        module,
        "cfar_2d",
        "A constant-false-alarm-rate detector on frames of linear power, one row per "
        "item.\n\n"
        "Output 0 is the value at a detection and 0 elsewhere; output 1 is the "
        "threshold. train, guard and edge take one value or a (rows, cols) pair. looks=0 "
        "follows the frame tags. With several channels, input 1 takes a range-Doppler "
        "block's output 1, for target_extractor's angles.");
    def_cfar_2d_init(frames, &cfar_2d::make, 0, "channels"_a = 1);
    frames.def("max_detections", &cfar_2d::max_detections)
        .def(
            "set_max_detections",
            [](cfar_2d& block, const py::object& n) {
                block.set_max_detections(to_int("max_detections", n));
            },
            "n"_a,
            "The maximum number of detections in a frame's message.");
}

} // namespace gr::gpudsp::bindings
