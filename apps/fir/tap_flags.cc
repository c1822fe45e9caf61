// SPDX-License-Identifier: GPL-3.0-or-later

#include "tap_flags.h"
#include "arguments.h"
#include <boost/math/constants/constants.hpp>
#include <numeric>

namespace gr::gpudsp::apps {
namespace {

using boost::math::double_constants::pi;
using response = std::vector<std::complex<double>>;

// The ripples of a band's edges and of their mirrors add up, hence more than 80.
constexpr double attenuation_db = 88;

//! The number of taps that a filter needs, which may overflow an integer.
double kaiser_length(double transition)
{
    return 2 * std::ceil((attenuation_db - 7.95) / (14.36 * transition) / 2) + 1;
}

// A Kaiser-window filter. Frequencies are fractions of the sample rate. The gain is a
// half at each edge, and 80 dB down from half of the transition beyond it.
// Not gr::filter::firdes, whose complex filters accumulate phase in a float and lose
// their stop band when they are long.
response windowed_band(double low, double high, double transition)
{
    const int reach = static_cast<int>(kaiser_length(transition)) / 2;
    const double beta = 0.1102 * (attenuation_db - 8.7), width = high - low;
    const double peak = std::cyl_bessel_i(0, beta);
    response taps(2 * reach + 1);
    for (int n = 0; n <= reach; ++n) {
        const double along = static_cast<double>(n) / reach;
        const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - along * along));
        const double ideal = n == 0 ? width : std::sin(pi * width * n) / (pi * n);
        taps[reach + n] = ideal * window / peak * std::polar(1.0, pi * (low + high) * n);
        taps[reach - n] = std::conj(taps[reach + n]);
    }
    return taps;
}

io::tap_list scaled(const response& taps, double gain, bool is_complex = false)
{
    io::tap_list list{ {}, is_complex };
    for (const std::complex<double> tap : taps)
        list.taps.emplace_back(gain * tap.real(), is_complex ? gain * tap.imag() : 0);
    return list;
}

io::tap_list with_unit_sum(const response& taps)
{
    return scaled(
        taps,
        1 / std::accumulate(taps.begin(), taps.end(), std::complex<double>()).real());
}

//! Reaches four \p sigma each way, and sums to 1.
io::tap_list gaussian(double sigma)
{
    const int reach = static_cast<int>(std::ceil(4 * sigma));
    response taps;
    for (int n = -reach; n <= reach; ++n)
        taps.emplace_back(std::exp(-0.5 * (n / sigma) * (n / sigma)));
    return with_unit_sum(taps);
}

io::tap_list low_pass(double edge, double transition)
{
    return with_unit_sum(windowed_band(-edge, edge, transition));
}

io::tap_list high_pass(double edge, double transition)
{
    io::tap_list list = low_pass(edge, transition);
    std::transform(
        list.taps.begin(), list.taps.end(), list.taps.begin(), std::negate<>());
    list.taps[list.taps.size() / 2] += 1;
    return list;
}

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
    const double transition = transition_from(call, usual, high - low, rate);
    // The real part alone passes the mirror band too, and each at half the gain.
    return scaled(windowed_band(low / rate, high / rate, transition),
                  is_complex ? 1 : 2,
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
        return with_unit_sum(
            response(to_count("--average", call.text("average"), 1, max_taps), 1));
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
