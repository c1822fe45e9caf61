// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/chirp.h>
#include <gnuradio/gpudsp/clutter_canceller.h>
#include <gnuradio/gpudsp/cross_ambiguity.h>
#include <gnuradio/gpudsp/pulse_framer.h>
#include <gnuradio/gpudsp/radar_scene.h>
#include <gnuradio/gpudsp/range_doppler.h>
#include <gnuradio/gpudsp/transmit_guard.h>

namespace gr::gpudsp::bindings {

static void from_python(const argument& given, std::vector<scene_target>& targets)
{
    for (const auto& numbers : given.records(3, "(range, velocity, amplitude)"))
        targets.push_back({ numbers[0], numbers[1], numbers[2] });
}

static void from_python(const argument& given, std::vector<scene_overflow>& overflows)
{
    for (const auto& numbers : given.records(2, "(first, count)")) {
        auto& [first, count] = overflows.emplace_back();
        from_python({ "the first sample of an overflow", py::float_(numbers[0]) }, first);
        from_python({ "the length of an overflow", py::float_(numbers[1]) }, count);
    }
}

static void from_python(const argument& given, radar_waveform& waveform)
{
    waveform = radar_waveform(given.one_of({ "pulse", "fmcw" }));
}

static void from_python(const argument& given, mti_filter& mti)
{
    mti = mti_filter(given.one_of({ "none", "mean", "two_pulse", "three_pulse" }));
}

namespace {

using window = fft::window::win_type;

void bind_framer(py::module_& module)
{
    bind_block<pulse_framer>(
        module,
        "pulse_framer",
        "Cuts a complex stream into frames of `pulses` rows of `samples`.\n\nA row "
        "begins each `period` samples, from sample `start`. Frames that lost samples are "
        "dropped. Each of the `channels` has an input and an output.")
        .init_by(&pulse_framer::make,
                 "samples"_a,
                 "pulses"_a,
                 "samp_rate"_a,
                 "period"_a = 0,
                 "start"_a = 0,
                 py::kw_only(),
                 "device"_a = "auto",
                 "channels"_a = 1)
        .method("set_start",
                &pulse_framer::set_start,
                "start"_a,
                "The next frame begins with the first pulse of the new grid.")
        .method("set_start_time",
                &pulse_framer::set_start_time,
                "seconds"_a,
                "fraction"_a = 0.0,
                "Counts `start` from this time of the radio's clock, for one start.")
        .def("lost_frames",
             &pulse_framer::lost_frames,
             "Frames dropped because of lost samples in this run.");

    bind_plain_block<transmit_guard>(
        module,
        "transmit_guard",
        "Drops the samples that a radar received while its transmitter was late.\n\nIts "
        "`async_msgs` port takes a USRP Sink's, and samples wait `hold` seconds for "
        "them.")
        .init_by(&transmit_guard::make, "item_size"_a, "samp_rate"_a, "hold"_a = 0.25);
}

//! The two kinds differ in their \p third argument, and in the \p flags that end their
//! settings.
template <class Block, class Third, class... Flags>
void bind_range_doppler(py::module_& module,
                        const char* name,
                        const char* help,
                        const py::arg& third,
                        const char* range_window_default,
                        const Flags&... flags)
{
    bind_block<Block>(module, name, help)
        .init_by(
            [](int samples,
               int pulses,
               const Third& waveform,
               double samp_rate,
               double center_freq,
               double period,
               window range_window,
               window doppler_window,
               mti_filter mti,
               double range_offset,
               std::conditional_t<true, bool, Flags>... are_set,
               int channels,
               const std::string& device) {
                range_doppler_settings settings{ samples,        pulses, samp_rate,
                                                 center_freq,    period, range_window,
                                                 doppler_window, mti,    range_offset,
                                                 are_set... };
                settings.channels = channels;
                return Block::make(settings, waveform, device);
            },
            "samples"_a,
            "pulses"_a,
            third,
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
        .init_settings(std::pair(&scene_settings::waveform, "waveform"_a),
                       std::pair(&scene_settings::samples, "samples"_a),
                       std::pair(&scene_settings::bandwidth, "bandwidth"_a),
                       std::pair(&scene_settings::samp_rate, "samp_rate"_a),
                       std::pair(&scene_settings::center_freq, "center_freq"_a),
                       std::pair(&scene_settings::targets, "targets"_a = py::list()),
                       std::pair(&scene_settings::period, "period"_a = 0),
                       std::pair(&scene_settings::noise, "noise"_a = 1.0),
                       std::pair(&scene_settings::clutter, "clutter"_a = 0.0),
                       std::pair(&scene_settings::overflows, "overflows"_a = py::list()),
                       std::pair(&scene_settings::length, "length"_a = 0),
                       std::pair(&scene_settings::repeat, "repeat"_a = 0),
                       std::pair(&scene_settings::start_time, "start_time"_a = 0.0),
                       std::pair(&scene_settings::seed, "seed"_a = 0))
        .method("set_targets", &radar_scene::set_targets, "targets"_a)
        .method("overflow",
                &radar_scene::overflow,
                "samples"_a,
                "Loses this many samples now, as a radio's overflow does.");
}

void bind_passive_radar(py::module_& module)
{
    bind_block<clutter_canceller>(
        module,
        "clutter_canceller",
        "Removes the copies of input 0, the reference, from input 1, by least squares in "
        "each `frame` of samples.\n\nBoth outputs lag by max(0, -delay_min) samples.")
        .init("frame"_a, "delay_min"_a, "delay_max"_a, "remove_dc"_a = false)
        .def("suppression_db",
             &clutter_canceller::suppression_db,
             "The power of input 1 over that of output 1, in the latest whole frame.")
        .def(
            "correlation",
            [](const clutter_canceller& block) { return to_numpy(block.correlation()); },
            "That frame's correlation coefficient of the inputs, at each delay.");

    using settings = cross_ambiguity_settings;
    bind_block<cross_ambiguity>(
        module,
        "cross_ambiguity",
        "Maps the copies of input 0, the reference, in input 1.\n\nEach batch * batches "
        "samples give `batches` rows of power, one for each Doppler shift, with a column "
        "for each delay.")
        .init_settings(std::pair(&settings::batch, "batch"_a),
                       std::pair(&settings::batches, "batches"_a),
                       std::pair(&settings::delay_min, "delay_min"_a),
                       std::pair(&settings::delay_max, "delay_max"_a),
                       std::pair(&settings::samp_rate, "samp_rate"_a),
                       std::pair(&settings::center_freq, "center_freq"_a),
                       std::pair(&settings::doppler_window, "doppler_window"_a = "hann"))
        .def("set_center_freq",
             &cross_ambiguity::set_center_freq,
             "center_freq"_a,
             "Changes the velocity axis of the next map.")
        .def("center_freq", &cross_ambiguity::center_freq)
        .def("lost_frames",
             &cross_ambiguity::lost_frames,
             "Frames dropped because of lost samples in this run.");
}

} // namespace

void bind_radar(py::module_& module)
{
    module.def(
        "chirp",
        [](unconverted<int> samples,
           double bandwidth,
           double samp_rate,
           unconverted<int> period) {
            return to_numpy(chirp(convert("samples", samples),
                                  bandwidth,
                                  samp_rate,
                                  convert("period", period)));
        },
        "samples"_a,
        "bandwidth"_a,
        "samp_rate"_a,
        "period"_a = 0,
        "A complex64 sweep from -bandwidth / 2 up to bandwidth / 2, padded with zeros to "
        "period.");
    bind_framer(module);
    bind_range_doppler<range_doppler_pulse, std::vector<gr_complex>>(
        module,
        "range_doppler_pulse",
        "Turns frames of received pulses into maps of power over velocity and "
        "range.\n\nreference is the pulse as sent. flat_noise divides the last columns, "
        "where it runs off the row, by their noise gain; a short pulse needs that for a "
        "detector's pfa to hold there. With several channels, output 0 is their mean "
        "power, and output 1 is for cfar_2d's input 1.",
        "reference"_a,
        "hamming",
        "flat_noise"_a = true);
    bind_range_doppler<range_doppler_fmcw, double>(
        module,
        "range_doppler_fmcw",
        "Turns frames of dechirped sweeps, tx * conj(rx), into maps of power over "
        "velocity and range.\n\nslope is in Hz per second. With several channels, output "
        "0 is their mean power, and output 1 is for cfar_2d's input 1.",
        "slope"_a,
        "hann");
    bind_scene(module);
    bind_passive_radar(module);
}

} // namespace gr::gpudsp::bindings
