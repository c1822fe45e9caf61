// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/receiver_bank.h>
#include <pybind11/stl.h>

namespace gr::gpudsp::bindings {

using namespace py::literals;

static std::vector<double> widths_of(const py::object& value)
{
    return py::isinstance<py::iterable>(value)
               ? to_vector<double>("bandwidths", value)
               : std::vector{ to_double("bandwidths", value) };
}

static void bind_receiver_bank(py::module_& module)
{
    bind_block<receiver_bank>(
        module,
        "receiver_bank",
        "Gives a vector of channels at channel_rate, one for each of "
        "center_freqs.\n\nThe "
        "centres are offsets in Hz. bandwidths is one number or a list.")
        .def(py::init([](double samp_rate,
                         double channel_rate,
                         const py::object& center_freqs,
                         const py::object& bandwidths,
                         const std::string& device) {
                 return make<receiver_bank>(
                     samp_rate,
                     channel_rate,
                     to_vector<double>("center_freqs", center_freqs),
                     widths_of(bandwidths),
                     device);
             }),
             "samp_rate"_a,
             "channel_rate"_a,
             "center_freqs"_a,
             "bandwidths"_a,
             py::kw_only(),
             "device"_a = "auto")
        .def(
            "set_channel",
            [](receiver_bank& block, const py::object& index, double freq, double width) {
                block.set_channel(to_int("index", index), freq, width);
            },
            "index"_a,
            "center_freq"_a,
            "bandwidth"_a = 0.0,
            "Retunes one channel, and disturbs no other. A bandwidth of 0 keeps the "
            "width.")
        .def(
            "set_channels",
            [](receiver_bank& block, const py::object& freqs, const py::object& widths) {
                block.set_channels(to_vector<double>("center_freqs", freqs),
                                   widths_of(widths));
            },
            "center_freqs"_a,
            "bandwidths"_a)
        .def("center_freqs", &receiver_bank::center_freqs)
        .def("bandwidths", &receiver_bank::bandwidths);
}

void bind_channels(py::module_& module) { bind_receiver_bank(module); }

} // namespace gr::gpudsp::bindings
