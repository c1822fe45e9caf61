// SPDX-License-Identifier: GPL-3.0-or-later

#include "tap_flags.h"
#include "arguments.h"
#include "tap_design.h"

namespace gr::gpudsp::apps {
namespace {

constexpr double usual_transition = 0.2; // Of the cutoff.

//! As a fraction of the rate. A transition wider than \p widest leaves no band whole.
double transition_from(const command& call, double usual, double widest, double rate)
{
    const double hertz = call.has("transition")
                             ? to_hertz("--transition", call.text("transition"))
                             : usual;
    require(hertz > 0 && hertz <= widest,
            "--transition",
            hertz,
            fmt::format("be above 0 and at most {} for this band", widest));
    require(kaiser_length(hertz / rate) <= max_taps,
            "--transition",
            hertz,
            fmt::format("be {:.3g} or more, as a filter has at most {} taps",
                        1.01 * hertz * kaiser_length(hertz / rate) / max_taps,
                        max_taps));
    return hertz / rate;
}

io::tap_list one_edge_filter(const command& call, const std::string& name, double rate)
{
    const double edge = to_hertz("--" + name, call.text(name));
    require(edge > 0 && edge < rate / 2,
            "--" + name,
            edge,
            fmt::format("lie between 0 and {}, half the sample rate", rate / 2));
    const double transition =
        transition_from(call, usual_transition * edge, 2 * edge, rate);
    return (name == "lowpass" ? low_pass : high_pass)(edge / rate, transition);
}

io::tap_list band_filter(const command& call, double rate, bool is_complex)
{
    const std::string text = call.text("bandpass");
    const std::size_t colon = text.find(':');
    require(colon != std::string::npos, "--bandpass", text, "be LO:HI, as in 300:3.4k");
    const double low = to_hertz("--bandpass's LO", text.substr(0, colon));
    const double high = to_hertz("--bandpass's HI", text.substr(colon + 1));
    const double lowest = is_complex ? -rate / 2 : 0;
    require(lowest <= low && low < high && high <= rate / 2,
            "--bandpass",
            text,
            fmt::format("rise, and lie from {} to {}", lowest, rate / 2));

    const double inner = std::min(std::abs(low), std::abs(high));
    const double cutoff = inner > 0 ? inner : high - low;
    const double usual = std::min(usual_transition * cutoff, (high - low) / 2);
    return band_pass(low / rate,
                     high / rate,
                     transition_from(call, usual, high - low, rate),
                     is_complex);
}

io::tap_list file_filter(const command& call, double rate)
{
    io::tap_list list =
        io::read_taps(call.text("taps"),
                      call.text("columns"),
                      [&](const std::string& message) { call.warn(message); });
    if (list.rate > 0 && rate > 0 && list.rate != rate)
        call.warn(fmt::format("{} is for {} samples per second, but the input has {}",
                              call.text("taps"),
                              list.rate,
                              rate));
    return list;
}

} // namespace

void add_tap_flags(command& call)
{
    call.option("taps", "FILE", "taps as text, .npy, raw floats or a sound file")
        .option("columns", "C|RE,IM", "of the taps in text, by name or from 1")
        .option("average", "N", "the mean of N samples")
        .option("gaussian", "SIGMA", "a Gaussian blur; SIGMA is in samples")
        .option("lowpass", "HZ", "pass what is below HZ")
        .option("highpass", "HZ", "pass what is above HZ")
        .option("bandpass", "LO:HI", "pass that band; signed for complex samples")
        .option("transition",
                "HZ",
                "the width of those filters' edges, past which they are 80 dB down "
                "(a fifth of the cutoff)");
}

void check_tap_flags(const command& call)
{
    const int designed =
        call.has("lowpass") + call.has("highpass") + call.has("bandpass");
    if (designed + call.has("taps") + call.has("average") + call.has("gaussian") != 1)
        throw std::invalid_argument("give exactly one of --taps, --average, --gaussian, "
                                    "--lowpass, --highpass and --bandpass");
    if (call.has("columns") && !call.has("taps"))
        throw std::invalid_argument("--columns is for --taps");
    if (call.has("transition") && designed == 0)
        throw std::invalid_argument(
            "--transition is only for --lowpass, --highpass and --bandpass");
}

io::tap_list taps_from(const command& call, double rate, bool is_complex)
{
    if (call.has("taps"))
        return file_filter(call, rate);
    if (call.has("average"))
        return moving_average(to_count("--average", call.text("average"), 1, max_taps));
    if (call.has("gaussian")) {
        const double sigma = to_number("--gaussian", call.text("gaussian"));
        const int widest = max_taps / 8 - 1;
        require(sigma > 0 && sigma <= widest,
                "--gaussian",
                sigma,
                fmt::format("be above 0 and at most {}", widest));
        return gaussian(sigma);
    }
    if (rate == 0)
        throw std::invalid_argument("a filter in hertz needs the sample rate, which the "
                                    "input does not state; give --rate");
    if (call.has("bandpass"))
        return band_filter(call, rate, is_complex);
    return one_edge_filter(call, call.has("lowpass") ? "lowpass" : "highpass", rate);
}

} // namespace gr::gpudsp::apps
