// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/channel_recorder.h>
#include <gnuradio/gpudsp/channelizer_ccf.h>
#include <gnuradio/gpudsp/demodulator_bank.h>
#include <gnuradio/gpudsp/receiver_bank.h>

namespace gr::gpudsp::bindings {

//! One for all channels, or one for each.
struct widths : std::vector<double> {
};

static void from_python(const argument& given, widths& result)
{
    if (py::isinstance<py::iterable>(given.value))
        from_python(given, static_cast<std::vector<double>&>(result));
    else
        from_python(given, result.emplace_back());
}

//! None stands for no taps.
struct optional_taps : std::vector<float> {
};

static void from_python(const argument& given, optional_taps& result)
{
    if (!given.value.is_none())
        from_python(given, static_cast<std::vector<float>&>(result));
}

static void from_python(const argument& given, std::vector<modulation>& modes)
{
    const bool is_list = py::isinstance<py::iterable>(given.value) &&
                         !py::isinstance<py::str>(given.value);
    const py::tuple alone = py::make_tuple(given.value);
    for (const py::handle mode : is_list ? given.value : py::handle(alone))
        modes.push_back(
            modulation(argument{ given.name, mode }.one_of({ "nfm", "wfm", "am" })));
}

void bind_channels(py::module_& module)
{
    bind_block<receiver_bank>(
        module,
        "receiver_bank",
        "Gives a vector of channels at channel_rate, one for each of center_freqs.\n\n"
        "The centres are offsets in Hz. bandwidths is one number or a list.")
        .init_as<double, double, std::vector<double>, widths>(
            "samp_rate"_a, "channel_rate"_a, "center_freqs"_a, "bandwidths"_a)
        .method("set_channel",
                &receiver_bank::set_channel,
                "index"_a,
                "center_freq"_a,
                "bandwidth"_a = 0.0,
                "Retunes one channel, and disturbs no other. A bandwidth of 0 keeps the "
                "width.")
        .method_as<void(receiver_bank&, std::vector<double>, widths)>(
            "set_channels",
            &receiver_bank::set_channels,
            "center_freqs"_a,
            "bandwidths"_a)
        .def("follow_retunes",
             &receiver_bank::follow_retunes,
             "center_freq"_a,
             "Before start: keeps the channels put when an rx_freq tag moves the band.")
        .def("center_freqs", &receiver_bank::center_freqs)
        .def("bandwidths", &receiver_bank::bandwidths);

    bind_block<channelizer_ccf>(
        module,
        "channelizer_ccf",
        "Splits the band into numchans evenly spaced channels.\n\nReplaces the stock "
        "pfb.channelizer_ccf. Each channel has a port, or with vector_output they share "
        "one.")
        .init_as<int, optional_taps, double, double, bool>("numchans"_a,
                                                           "taps"_a = py::none(),
                                                           "oversample_rate"_a = 1.0,
                                                           "atten"_a = 100.0,
                                                           "vector_output"_a = false)
        .method("set_taps", &channelizer_ccf::set_taps, "taps"_a)
        .def("taps", &channelizer_ccf::taps, releases_gil())
        .def("channel_map", &channelizer_ccf::channel_map)
        .def(
            "set_channel_map",
            [](channelizer_ccf& block, const py::iterable& map) {
                std::vector<int> channels;
                for (const py::handle channel : map)
                    from_python({ "a channel in the map", channel },
                                channels.emplace_back());
                without_gil([&] { block.set_channel_map(channels); });
            },
            "map"_a,
            "Output i carries channel map[i], or its own if the list is too short.");

    using settings = demodulator_settings;
    bind_block<demodulator_bank>(
        module,
        "demodulator_bank",
        "Turns vectors of channels into vectors of audio, and sends one message on "
        "`activity` for each transmission.\n\nmode is 'nfm', 'wfm' or 'am', or a list. "
        "squelch_db is a carrier-to-noise ratio; None leaves the squelch open.")
        .init_settings(std::pair(&settings::channels, "channels"_a),
                       std::pair(&settings::channel_rate, "channel_rate"_a),
                       std::pair(&settings::audio_rate, "audio_rate"_a),
                       std::pair(&settings::mode, "mode"_a = "nfm"),
                       std::pair(&settings::squelch_db, "squelch_db"_a = 6.0),
                       std::pair(&settings::tau, "tau"_a = py::none()),
                       std::pair(&settings::max_dev, "max_dev"_a = py::none()));

    bind_block<channel_recorder>(
        module,
        "channel_recorder",
        "Writes each of demodulator_bank's transmissions to a new WAV file, named by its "
        "time, frequency and channel name.")
        .init_as<file_name, int, double, std::vector<double>, std::vector<std::string>>(
            "directory"_a,
            "channels"_a,
            "audio_rate"_a,
            "center_freqs"_a = py::list(),
            "names"_a = py::list())
        .def("set_band",
             &channel_recorder::set_band,
             "samp_rate"_a,
             "bandwidths"_a,
             "Before start: has the messages count the band's samples, and give its "
             "edges.")
        .def("dropped", &channel_recorder::dropped, "Samples lost to a slow disk.");
}

} // namespace gr::gpudsp::bindings
