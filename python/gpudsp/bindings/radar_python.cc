// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/chirp.h>
#include <gnuradio/gpudsp/pulse_framer.h>
#include <gnuradio/gpudsp/radar_scene.h>
#include <gnuradio/gpudsp/range_doppler.h>
#include <gnuradio/gpudsp/transmit_guard.h>

namespace gr::gpudsp::bindings {
namespace {

using namespace py::literals;
using py::object;

std::vector<scene_target> to_targets(const py::iterable& list)
{
    std::vector<scene_target> targets;
    for (const auto& numbers :
         to_records("targets", list, 3, "(range, velocity, amplitude)"))
        targets.push_back({ numbers[0], numbers[1], numbers[2] });
    return targets;
}

std::vector<scene_overflow> to_overflows(const py::iterable& list)
{
    std::vector<scene_overflow> overflows;
    for (const auto& numbers : to_records("overflows", list, 2, "(first, count)"))
        overflows.push_back(
            { to_long("the first sample of an overflow", py::float_(numbers[0])),
              to_long("the length of an overflow", py::float_(numbers[1])) });
    return overflows;
}

void bind_chirp(py::module_& module)
{
    module.def(
        "chirp",
        [](const object& samples,
           double bandwidth,
           double samp_rate,
           const object& period) {
            const auto sweep = chirp(to_int("samples", samples),
                                     bandwidth,
                                     samp_rate,
                                     to_int("period", period));
            return py::array_t<gr_complex>(static_cast<py::ssize_t>(sweep.size()),
                                           sweep.data());
        },
        "samples"_a,
        "bandwidth"_a,
        "samp_rate"_a,
        "period"_a = 0,
        "A complex64 sweep from -bandwidth / 2 up to bandwidth / 2, padded with zeros to "
        "period.");
}

void bind_framer(py::module_& module)
{
    bind_block<pulse_framer>(
        module,
        "pulse_framer",
        "Cuts a complex stream into frames of `pulses` rows of `samples`.\n\nA row "
        "begins each `period` samples, from sample `start`. Frames that lost samples are "
        "dropped. Each of the `channels` has an input and an output.")
        .def(py::init([](const object& samples,
                         const object& pulses,
                         double samp_rate,
                         const object& period,
                         const object& start,
                         const object& channels,
                         const std::string& device) {
                 return make<pulse_framer>(to_int("samples", samples),
                                           to_int("pulses", pulses),
                                           samp_rate,
                                           to_int("period", period),
                                           to_long("start", start),
                                           device,
                                           to_int("channels", channels));
             }),
             "samples"_a,
             "pulses"_a,
             "samp_rate"_a,
             "period"_a = 0,
             "start"_a = 0,
             py::kw_only(),
             "channels"_a = 1,
             "device"_a = "auto")
        .def(
            "set_start",
            [](pulse_framer& framer, const object& start) {
                framer.set_start(to_long("start", start));
            },
            "start"_a,
            "The next frame begins with the first pulse of the new grid.")
        .def(
            "set_start_time",
            [](pulse_framer& framer, const object& seconds, double fraction) {
                framer.set_start_time(to_long("seconds", seconds), fraction);
            },
            "seconds"_a,
            "fraction"_a = 0.0,
            "Counts `start` from this time of the radio's clock, for one start.")
        .def("lost_frames",
             &pulse_framer::lost_frames,
             "Frames dropped because of lost samples in this run.");
}

void bind_guard(py::module_& module)
{
    py::class_<transmit_guard, block, transmit_guard::sptr>(
        module,
        "transmit_guard",
        py::multiple_inheritance(),
        "Drops the samples that a radar received while its transmitter was late.\n\nIts "
        "`async_msgs` port takes a USRP Sink's, and samples wait `hold` seconds for "
        "them.")
        .def(py::init([](const object& item_size, double samp_rate, double hold) {
                 return transmit_guard::make(
                     to_int("item_size", item_size), samp_rate, hold);
             }),
             "item_size"_a,
             "samp_rate"_a,
             "hold"_a = 0.25);
}

//! The two kinds differ in their third argument, which \p convert prepares, and in the
//! \p flags that end their settings.
template <class Block, class Convert, class... Flags>
void bind_range_doppler(py::module_& module,
                        const char* name,
                        const char* help,
                        const char* third,
                        const char* range_window_default,
                        Convert convert,
                        const Flags&... flags)
{
    bind_block<Block>(module, name, help)
        .def(
            py::init([convert](const object& samples,
                               const object& pulses,
                               const object& waveform,
                               double samp_rate,
                               double center_freq,
                               double period,
                               const object& range_window,
                               const object& doppler_window,
                               const object& mti,
                               double range_offset,
                               std::conditional_t<true, bool, Flags>... are_set,
                               const object& channels,
                               const std::string& device) {
                range_doppler_settings settings{
                    to_int("samples", samples),
                    to_int("pulses", pulses),
                    samp_rate,
                    center_freq,
                    period,
                    to_window("range_window", range_window),
                    to_window("doppler_window", doppler_window),
                    to_option<mti_filter>("mti",
                                          mti,
                                          { { "none", mti_filter::none },
                                            { "mean", mti_filter::mean },
                                            { "two_pulse", mti_filter::two_pulse },
                                            { "three_pulse", mti_filter::three_pulse } }),
                    range_offset,
                    are_set...
                };
                settings.channels = to_int("channels", channels);
                return make<Block>(settings, convert(waveform), device);
            }),
            "samples"_a,
            "pulses"_a,
            py::arg(third),
            "samp_rate"_a,
            "center_freq"_a,
            "period"_a = 0.0,
            "range_window"_a = range_window_default,
            "doppler_window"_a = "hann",
            "mti"_a = "none",
            "range_offset"_a = 0.0,
            py::kw_only(),
            flags...,
            "channels"_a = 1,
            "device"_a = "auto")
        .def("set_range_offset", &Block::set_range_offset, "range_offset"_a)
        .def("range_offset", &Block::range_offset)
        .def("set_center_freq", &Block::set_center_freq, "center_freq"_a)
        .def("center_freq", &Block::center_freq);
}

void bind_scene(py::module_& module)
{
    bind_block<radar_scene>(
        module,
        "radar_scene",
        "Stands in for a radar's radio: echoes of a chirp of `samples`, sent each "
        "`period`.\n\nwaveform is 'pulse', or 'fmcw' for dechirped samples. targets "
        "lists (range, velocity, amplitude), and overflows (first, count).")
        .def(py::init([](const object& waveform,
                         const object& samples,
                         double bandwidth,
                         double samp_rate,
                         double center_freq,
                         const py::iterable& targets,
                         const object& period,
                         double noise,
                         double clutter,
                         const py::iterable& overflows,
                         const object& length,
                         const object& repeat,
                         double start_time,
                         const object& seed,
                         const std::string& device) {
                 const scene_settings settings{ to_option<radar_waveform>(
                                                    "waveform",
                                                    waveform,
                                                    { { "pulse", radar_waveform::pulse },
                                                      { "fmcw", radar_waveform::fmcw } }),
                                                to_int("samples", samples),
                                                bandwidth,
                                                samp_rate,
                                                center_freq,
                                                to_targets(targets),
                                                to_int("period", period),
                                                noise,
                                                clutter,
                                                to_overflows(overflows),
                                                to_long("length", length),
                                                to_long("repeat", repeat),
                                                start_time,
                                                to_seed(seed) };
                 return make<radar_scene>(settings, device);
             }),
             "waveform"_a,
             "samples"_a,
             "bandwidth"_a,
             "samp_rate"_a,
             "center_freq"_a,
             "targets"_a = py::list(),
             "period"_a = 0,
             "noise"_a = 1.0,
             "clutter"_a = 0.0,
             "overflows"_a = py::list(),
             "length"_a = 0,
             "repeat"_a = 0,
             "start_time"_a = 0.0,
             "seed"_a = 0,
             py::kw_only(),
             "device"_a = "auto")
        .def(
            "set_targets",
            [](radar_scene& scene, const py::iterable& targets) {
                const auto converted = to_targets(targets);
                without_gil([&] { scene.set_targets(converted); });
            },
            "targets"_a)
        .def(
            "overflow",
            [](radar_scene& scene, const object& samples) {
                scene.overflow(to_long("samples", samples));
            },
            "samples"_a,
            "Loses this many samples now, as a radio's overflow does.");
}

} // namespace

void bind_radar(py::module_& module)
{
    bind_chirp(module);
    bind_framer(module);
    bind_guard(module);
    bind_range_doppler<range_doppler_pulse>(
        module,
        "range_doppler_pulse",
        "Turns frames of received pulses into maps of power over velocity and "
        "range.\n\nreference is the pulse as sent. flat_noise divides the last columns, "
        "where it runs off the row, by their noise gain; a short pulse needs that for a "
        "detector's pfa to hold there. With several channels, output 0 is their mean "
        "power, and output 1 is for cfar_2d's input 1.",
        "reference",
        "hamming",
        [](const object& reference) {
            return to_vector<gr_complex>("reference", reference);
        },
        "flat_noise"_a = true);
    bind_range_doppler<range_doppler_fmcw>(
        module,
        "range_doppler_fmcw",
        "Turns frames of dechirped sweeps, tx * conj(rx), into maps of power over "
        "velocity and range.\n\nslope is in Hz per second. With several channels, output "
        "0 is their mean power, and output 1 is for cfar_2d's input 1.",
        "slope",
        "hann",
        [](const object& slope) { return to_double("slope", slope); });
    bind_scene(module);
}

} // namespace gr::gpudsp::bindings
