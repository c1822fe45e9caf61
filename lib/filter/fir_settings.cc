// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_settings.h"
#include "arguments.h"
#include "filter/fir_engines.h"
#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::gpudsp {
namespace {

//! The phase that a frequency gains in half a sample, as a 64-bit fraction of a turn.
std::uint64_t half_sample_phase(double frequency, double sampling_freq)
{
    // Long double, where it is wider, keeps the ratio good for more than 1e14 samples.
    const long double period = 2.0L * sampling_freq;
    const long double turns =
        std::fmod(std::abs(static_cast<long double>(frequency)), period) / period;
    const auto phase = turns < 1 ? static_cast<std::uint64_t>(std::ldexp(turns, 64)) : 0;
    return frequency < 0 ? -phase : phase;
}

//! Appends h[k] exp(i w (k - (M - 1) / 2)).
void append_shifted(std::vector<std::complex<float>>& to,
                    const std::vector<std::complex<float>>& taps,
                    std::uint64_t half_sample)
{
    constexpr std::size_t run = 256; // Taps between exact evaluations of the phase.
    const std::complex<double> step = phasor_of(2 * half_sample);
    std::complex<double> phasor;
    for (std::size_t k = 0; k < taps.size(); ++k, phasor *= step) {
        if (k % run == 0)
            phasor = phasor_of(half_sample * (2 * k + 1 - taps.size()));
        to.emplace_back(std::complex<double>(taps[k]) * phasor);
    }
}

} // namespace

std::vector<std::complex<float>> fir_design::polyphase_taps(std::size_t padded,
                                                            float gain) const
{
    const auto decimation = static_cast<std::size_t>(shape.decimation);
    std::vector<std::complex<float>> result(shape.branches * decimation * padded);
    auto tap = taps.begin();
    for (int branch = 0; branch < shape.branches; ++branch) {
        auto age = static_cast<std::size_t>(shape.last_delay() - shape.delay(branch));
        for (int k = 0; k < shape.length; ++k, ++age)
            result[(branch * decimation + age % decimation) * padded + age / decimation] =
                gain * *tap++;
    }
    return result;
}

void fir_settings::validate() const
{
    require_range("interpolation", interpolation, 1, max_interpolation);
    require_range("decimation", decimation, 1, max_decimation);
    require_taps(taps);

    require_positive("sampling_freq", sampling_freq);
    for (std::size_t c = 0; c < center_freqs.size(); ++c)
        require_finite(center_freqs.size() > 1 ? fmt::format("center_freqs[{}]", c)
                                               : "center_freq",
                       center_freqs[c]);
    require(channels() * taps.size() <= max_bank_taps,
            "the number of taps times that of center_freqs",
            channels() * taps.size(),
            fmt::format("be at most {}", max_bank_taps));
}

fir_design fir_settings::design() const
{
    validate();
    fir_design result;
    fir_shape& shape = result.shape;
    shape.input = input;
    shape.output = output;

    // With a common factor in the ratio, only every so many phases are ever used.
    const int common = std::gcd(interpolation, decimation);
    shape.decimation = decimation / common;
    shape.length = divide_up(static_cast<int>(taps.size()), interpolation);
    shape.staggered = center_freqs.empty();
    shape.branches =
        shape.staggered ? interpolation / common : static_cast<int>(channels());

    result.taps.reserve(static_cast<std::size_t>(shape.branches) * shape.length);
    for (const double center : center_freqs)
        append_shifted(result.taps, taps, half_sample_phase(center, sampling_freq));
    for (std::size_t branch = 0; shape.staggered && branch < std::size_t(shape.branches);
         ++branch) {
        std::size_t index = branch * decimation % interpolation;
        for (int k = 0; k < shape.length; ++k, index += interpolation)
            result.taps.push_back(index < taps.size() ? taps[index] : 0);
    }

    shape.complex_taps = width_of(input) != width_of(output) ||
                         std::any_of(result.taps.begin(),
                                     result.taps.end(),
                                     [](auto tap) { return tap.imag() != 0; });
    return result;
}

std::uint64_t fir_settings::rotation_step(std::size_t channel) const
{
    if (center_freqs.empty())
        return 0;
    return -2 * half_sample_phase(center_freqs[channel], sampling_freq) * decimation;
}

stream_format fir_settings::format() const
{
    validate();
    stream_format result;
    result.inputs = { size_of(input) };
    if (vector_output)
        result.outputs = { size_of(output) * channels() };
    else
        result.outputs.assign(channels(), size_of(output));
    result.interpolation = interpolation;
    result.decimation = decimation;
    // A chunk should hold several transforms, each several times the filter's length.
    constexpr std::size_t filter_lengths = 32;
    result.efficient_items =
        std::min(divide_up(taps.size(), interpolation) * filter_lengths,
                 result.items_in(std::size_t{ 32 } << 20));
    return result;
}

stream_format fir_settings::block_format() const
{
    constexpr std::size_t max_history = 2048; // The filter keeps longer histories itself.
    stream_format result = format();
    result.step = divide_up(decimation, interpolation);
    result.takes_tail = skips_start;
    result.memory = divide_up(taps.size(), interpolation) - 1;
    if (!skips_start)
        result.history = std::min(result.memory, max_history - 1);
    return result;
}

} // namespace gr::gpudsp
