// SPDX-License-Identifier: GPL-3.0-or-later

#include "cfar_arguments.h"
#include <gnuradio/gpudsp/cfar_1d.h>
#include <gnuradio/gpudsp/cfar_2d.h>

namespace gr::gpudsp::bindings {

void bind_cfar(py::module_& module)
{
    bind_block<cfar_block>(module, "cfar_block", "What both CFAR blocks offer.")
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

    bind_block<cfar_1d, cfar_block>(
        module,
        "cfar_1d",
        "A constant-false-alarm-rate detector along a stream of linear power.\n\n"
        "Output 0 is the value at a detection and 0 elsewhere; output 1 is the "
        "threshold. Both lag the input by train + guard items.")
        .init_by(
            [](int train,
               int guard,
               cfar_method method,
               double pfa,
               double factor,
               int rank,
               int looks,
               const std::string& device) {
                return cfar_1d::make(
                    train, guard, { method, pfa, factor, rank, looks }, device);
            },
            "train"_a,
            "guard"_a,
            "method"_a = "ca",
            "pfa"_a = 1e-6,
            "factor"_a = 0.0,
            "rank"_a = 0,
            "looks"_a = 1,
            py::kw_only(),
            "device"_a = "auto");

    auto frames = bind_block<cfar_2d, cfar_block>(
        module,
        "cfar_2d",
        "A constant-false-alarm-rate detector on frames of linear power, one row per "
        "item.\n\n"
        "Output 0 is the value at a detection and 0 elsewhere; output 1 is the "
        "threshold. train, guard and edge take one value or a (rows, cols) pair. looks=0 "
        "follows the frame tags. With several channels, input 1 takes a range-Doppler "
        "block's output 1, for target_extractor's angles.");
    const auto make =
        [](const cfar_2d_settings& settings, int channels, const std::string& device) {
            return cfar_2d::make(settings, device, channels);
        };
    init_cfar_2d(frames, +make, 0, "channels"_a = 1, "device"_a = "auto");
    frames
        .setter("set_max_detections",
                &cfar_2d::set_max_detections,
                "n"_a,
                "The maximum number of detections in a frame's message.")
        .def("max_detections", &cfar_2d::max_detections);
}

} // namespace gr::gpudsp::bindings
