// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/clutter_canceller.h>
#include <gnuradio/gpudsp/cross_ambiguity.h>

namespace gr::gpudsp::bindings {

using namespace py::literals;
using py::object;

void bind_passive_radar(py::module_& module)
{
    bind_block<clutter_canceller>(
        module,
        "clutter_canceller",
        "Removes the copies of input 0, the reference, from input 1, by least squares in "
        "each "
        "`frame` of samples.\n\nBoth outputs lag by max(0, -delay_min) samples.")
        .def(py::init([](const object& frame,
                         const object& delay_min,
                         const object& delay_max,
                         const std::string& device) {
                 return make<clutter_canceller>(to_int("frame", frame),
                                                to_int("delay_min", delay_min),
                                                to_int("delay_max", delay_max),
                                                device);
             }),
             "frame"_a,
             "delay_min"_a,
             "delay_max"_a,
             py::kw_only(),
             "device"_a = "auto")
        .def("suppression_db",
             &clutter_canceller::suppression_db,
             "The power of input 1 over that of output 1, in the latest whole frame.")
        .def(
            "correlation",
            [](const clutter_canceller& block) {
                const std::vector<gr_complex> values = block.correlation();
                return py::array_t<gr_complex>(static_cast<py::ssize_t>(values.size()),
                                               values.data());
            },
            "That frame's correlation coefficient of the inputs, at each delay.");

    bind_block<cross_ambiguity>(
        module,
        "cross_ambiguity",
        "Maps the copies of input 0, the reference, in input 1.\n\nEach batch * batches "
        "samples give `batches` rows of power, one for each Doppler shift, with a column "
        "for each delay.")
        .def(py::init([](const object& batch,
                         const object& batches,
                         const object& delay_min,
                         const object& delay_max,
                         double samp_rate,
                         double center_freq,
                         const object& doppler_window,
                         const std::string& device) {
                 return make<cross_ambiguity>(
                     cross_ambiguity_settings{
                         to_int("batch", batch),
                         to_int("batches", batches),
                         to_int("delay_min", delay_min),
                         to_int("delay_max", delay_max),
                         samp_rate,
                         center_freq,
                         to_window("doppler_window", doppler_window) },
                     device);
             }),
             "batch"_a,
             "batches"_a,
             "delay_min"_a,
             "delay_max"_a,
             "samp_rate"_a,
             "center_freq"_a,
             "doppler_window"_a = "hann",
             py::kw_only(),
             "device"_a = "auto")
        .def("set_center_freq",
             &cross_ambiguity::set_center_freq,
             "center_freq"_a,
             "Changes the velocity axis of the next map.")
        .def("center_freq", &cross_ambiguity::center_freq)
        .def("lost_frames",
             &cross_ambiguity::lost_frames,
             "Frames dropped because of lost samples in this run.");
}

} // namespace gr::gpudsp::bindings
