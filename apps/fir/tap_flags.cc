// SPDX-License-Identifier: GPL-3.0-or-later

#include "fir_job.h"
#include <gnuradio/fft/window.h>
#include <gnuradio/math.h>
#include <numeric>

namespace gr::gpudsp::apps {
namespace {

using response = std::vector<std::complex<double>>;

// The ripples of a band's edges and of their mirrors add up, hence more than 80.
constexpr double attenuation_db = 88;
constexpr double usual_transition = 0.2; // Of the cutoff.

double to_hertz(const std::string& flag, const std::string& text)
{
    const double hertz = io::hertz_in(text);
    if (!std::isfinite(hertz))
        refuse(flag, '"' + text + '"', "be a frequency such as 440, 12.5k, 56M or 2.4G");
    return hertz;
}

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
    const int length = static_cast<int>(kaiser_length(transition));
    response taps;
    int n = -length / 2;
    for (const double weight :
         fft::window::kaiser(length, 0.1102 * (attenuation_db - 8.7))) {
        const double ideal =
            n == 0 ? high - low : std::sin(GR_M_PI * (high - low) * n) / (GR_M_PI * n);
        taps.push_back(ideal * weight * std::polar(1.0, GR_M_PI * (low + high) * n++));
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
    return scaled(taps, 1 / std::reduce(taps.begin(), taps.end()).real());
}

//! Reaches four \p sigma each way, and sums to 1.
io::tap_list gaussian(double sigma)
{
    const int widest = max_taps / 8 - 1;
    if (sigma <= 0 || sigma > widest)
        refuse("--gaussian", sigma, fmt::format("be above 0 and at most {}", widest));
    const int reach = static_cast<int>(std::ceil(4 * sigma));
    response taps;
    for (int n = -reach; n <= reach; ++n)
        taps.emplace_back(std::exp(-0.5 * (n / sigma) * (n / sigma)));
    return with_unit_sum(taps);
}

//! As a fraction of the rate. A transition wider than \p widest leaves no band whole.
double transition_from(const command& call, double usual, double widest, double rate)
{
    const double hertz = hertz_from(call, "transition").value_or(usual);
    if (hertz <= 0 || hertz > widest)
        refuse("--transition",
               hertz,
               fmt::format("be above 0 and at most {} for this band", widest));
    const double narrowest = 1.01 * hertz * kaiser_length(hertz / rate) / max_taps;
    const auto rule = fmt::format(
        "be {:.3g} or more, as a filter has at most {} taps", narrowest, max_taps);
    require(kaiser_length(hertz / rate) <= max_taps, "--transition", hertz, rule);
    return hertz / rate;
}

io::tap_list one_edge_filter(const command& call, const std::string& name, double rate)
{
    const double edge = to_hertz("--" + name, call.text(name));
    const auto rule = fmt::format("lie between 0 and {}, half the sample rate", rate / 2);
    require(edge > 0 && edge < rate / 2, "--" + name, edge, rule);
    const double transition =
        transition_from(call, usual_transition * edge, 2 * edge, rate);
    auto list = with_unit_sum(windowed_band(-edge / rate, edge / rate, transition));
    if (name == "highpass") { // All but what the low-pass keeps.
        for (std::complex<float>& tap : list.taps)
            tap = -tap;
        list.taps[list.taps.size() / 2] += 1;
    }
    return list;
}

io::tap_list band_filter(const command& call, double rate, bool is_complex)
{
    const std::string text = call.text("bandpass");
    const std::size_t colon = text.find(':');
    require(colon != std::string::npos, "--bandpass", text, "be LO:HI, as in 300:3.4k");
    const double low = to_hertz("--bandpass's LO", text.substr(0, colon));
    const double high = to_hertz("--bandpass's HI", text.substr(colon + 1));
    const double lowest = is_complex ? -rate / 2 : 0;
    if (low < lowest || low >= high || high > rate / 2)
        refuse("--bandpass",
               text,
               fmt::format("rise, and lie from {} to {}", lowest, rate / 2));

    const double inner = std::min(std::abs(low), std::abs(high));
    const double cutoff = inner > 0 ? inner : high - low;
    const double usual = std::min(usual_transition * cutoff, (high - low) / 2);
    const double transition = transition_from(call, usual, high - low, rate);
    // The real part alone passes the mirror band too, and each at half the gain.
    const response taps = windowed_band(low / rate, high / rate, transition);
    return scaled(taps, is_complex ? 1 : 2, is_complex);
}

} // namespace

std::optional<double> hertz_from(const command& call, const std::string& name)
{
    return call.has(name) ? std::optional(to_hertz("--" + name, call.text(name)))
                          : std::nullopt;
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
    if (call.has("taps")) {
        const std::string path = call.text("taps");
        io::tap_list list = io::read_taps(path, call.text("columns"), warn);
        if (list.rate > 0 && rate > 0 && list.rate != rate)
            warn(fmt::format("{} is for {} samples per second, but the input has {}",
                             path,
                             list.rate,
                             rate));
        return list;
    }
    if (call.has("average"))
        return with_unit_sum(response(call.count("average", max_taps), 1));
    if (call.has("gaussian"))
        return gaussian(call.number("gaussian"));
    if (rate == 0)
        throw std::invalid_argument("a filter in hertz needs the sample rate, which the "
                                    "input does not state; give --rate");
    if (call.has("bandpass"))
        return band_filter(call, rate, is_complex);
    return one_edge_filter(call, call.has("lowpass") ? "lowpass" : "highpass", rate);
}

} // namespace gr::gpudsp::apps
