// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/channel_recorder.h>
#include <gnuradio/gpudsp/channelizer_ccf.h>
#include <gnuradio/gpudsp/demodulator_bank.h>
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

static void bind_demodulator_bank(py::module_& module)
{
    using optional = std::optional<double>;
    bind_block<demodulator_bank>(
        module,
        "demodulator_bank",
        "Turns vectors of channels into vectors of audio, and sends one message on "
        "`activity` for each transmission.\n\nmode is 'nfm', 'wfm' or 'am', or a list. "
        "squelch_db is a carrier-to-noise ratio; None leaves the squelch open.")
        .def(py::init([](const py::object& channels,
                         double channel_rate,
                         double audio_rate,
                         const py::object& mode,
                         optional squelch_db,
                         optional tau,
                         optional max_dev,
                         const std::string& device) {
                 const bool is_list =
                     py::isinstance<py::iterable>(mode) && !py::isinstance<py::str>(mode);
                 std::vector<modulation> modes;
                 for (const py::handle each : is_list ? mode : py::make_tuple(mode))
                     modes.push_back(to_option<modulation>("mode",
                                                           each,
                                                           { { "nfm", modulation::nfm },
                                                             { "wfm", modulation::wfm },
                                                             { "am", modulation::am } }));
                 return make<demodulator_bank>(
                     demodulator_settings{ to_int("channels", channels),
                                           channel_rate,
                                           audio_rate,
                                           modes,
                                           squelch_db,
                                           tau,
                                           max_dev },
                     device);
             }),
             "channels"_a,
             "channel_rate"_a,
             "audio_rate"_a,
             "mode"_a = "nfm",
             "squelch_db"_a = 6.0,
             "tau"_a = py::none(),
             "max_dev"_a = py::none(),
             py::kw_only(),
             "device"_a = "auto");
}

static void bind_recorder(py::module_& module)
{
    bind_block<channel_recorder>(
        module,
        "channel_recorder",
        "Writes each of demodulator_bank's transmissions to a new WAV file, named by its "
        "time, frequency and channel name.")
        .def(py::init([](const py::object& directory,
                         const py::object& channels,
                         double audio_rate,
                         const py::object& center_freqs,
                         const std::vector<std::string>& names,
                         const std::string& device) {
                 return make<channel_recorder>(
                     py::module_::import("os")
                         .attr("fsencode")(directory)
                         .cast<std::string>(),
                     to_int("channels", channels),
                     audio_rate,
                     to_vector<double>("center_freqs", center_freqs),
                     names,
                     device);
             }),
             "directory"_a,
             "channels"_a,
             "audio_rate"_a,
             "center_freqs"_a = py::list(),
             "names"_a = py::list(),
             py::kw_only(),
             "device"_a = "auto")
        .def("set_band",
             &channel_recorder::set_band,
             "samp_rate"_a,
             "bandwidths"_a,
             "Before start: has the messages count the band's samples, and give its "
             "edges.")
        .def("dropped", &channel_recorder::dropped, "Samples lost to a slow disk.");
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
        .def("follow_retunes",
             &receiver_bank::follow_retunes,
             "center_freq"_a,
             "Before start: keeps the channels put when an rx_freq tag moves the band.")
        .def("center_freqs", &receiver_bank::center_freqs)
        .def("bandwidths", &receiver_bank::bandwidths);
}

static void bind_channelizer(py::module_& module)
{
    using block = channelizer_ccf;
    bind_block<block>(
        module,
        "channelizer_ccf",
        "Splits the band into numchans evenly spaced channels.\n\nReplaces the stock "
        "pfb.channelizer_ccf. Each channel has a port, or with vector_output they share "
        "one.")
        .def(py::init([](const py::object& numchans,
                         const py::object& taps,
                         double oversample_rate,
                         double atten,
                         bool vector_output,
                         const std::string& device) {
                 return make<block>(to_int("numchans", numchans),
                                    taps.is_none() ? std::vector<float>()
                                                   : to_vector<float>("taps", taps),
                                    oversample_rate,
                                    atten,
                                    vector_output,
                                    device);
             }),
             "numchans"_a,
             "taps"_a = py::none(),
             "oversample_rate"_a = 1.0,
             "atten"_a = 100.0,
             "vector_output"_a = false,
             py::kw_only(),
             "device"_a = "auto")
        .def("taps", &block::taps, releases_gil())
        .def(
            "set_taps",
            [](block& self, const py::object& taps) {
                without_gil([&self, values = to_vector<float>("taps", taps)] {
                    self.set_taps(values);
                });
            },
            "taps"_a)
        .def("channel_map", &block::channel_map)
        .def(
            "set_channel_map",
            [](block& self, const py::iterable& map) {
                std::vector<int> channels;
                for (const py::handle channel : map)
                    channels.push_back(to_int("a channel in the map", channel));
                without_gil([&] { self.set_channel_map(channels); });
            },
            "map"_a,
            "Output i carries channel map[i], or its own if the list is too short.");
}

void bind_channels(py::module_& module)
{
    bind_receiver_bank(module);
    bind_channelizer(module);
    bind_demodulator_bank(module);
    bind_recorder(module);
}

} // namespace gr::gpudsp::bindings
