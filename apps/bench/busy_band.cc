// SPDX-License-Identifier: GPL-3.0-or-later

#include "bench.h"
#include <gnuradio/gr_complex.h>
#include <random>

namespace gr::gpudsp::bench {
namespace {

constexpr double loop_seconds = 0.1;
constexpr int carriers = 40, bursts_per_loop = 20;

//! Adds a signal whose phase in cycles at a time is given, and linear for 2 us.
template <class Phase>
void add(gr_complex* out, std::size_t count, double rate, float amplitude, Phase phase)
{
    const auto step = static_cast<std::size_t>(2e-6 * rate);
    for (std::size_t first = 0; first < count; first += step) {
        const double now = phase(first / rate), next = phase((first + step) / rate);
        const auto turn = gr_complex(std::polar(1.0, 2 * M_PI * (next - now) / step));
        auto value = amplitude * gr_complex(std::polar(1.0, 2 * M_PI * now));
        for (std::size_t n = first; n < std::min(first + step, count); ++n, value *= turn)
            out[n] += value;
    }
}

} // namespace

std::vector<gr_complex> busy_band(double rate)
{
    const auto length = static_cast<std::size_t>(rate * loop_seconds);
    const std::vector<float> parts = noise(2 * length);
    std::vector<gr_complex> band(length);
    for (std::size_t n = 0; n < length; ++n)
        band[n] = { parts[2 * n], parts[2 * n + 1] };

    std::mt19937 engine(1);
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(engine);
    };
    // 10 to 30 dB above the noise in 100 kHz.
    const auto amplitude = [&] {
        return static_cast<float>(std::sqrt(2e5 / rate) *
                                  std::pow(10, between(0.5, 1.5)));
    };

    // FM stations 200 kHz apart, in which whole numbers of cycles fill the loop.
    for (int station = 0; station < carriers; ++station) {
        const double centre = -4.9e6 + 200e3 * station;
        const double low = 10 * std::round(between(20, 80)),
                     high = 10 * std::round(between(200, 600));
        add(band.data(), length, rate, amplitude(), [=](double time) {
            return centre * time + (25e3 * std::sin(2 * M_PI * low * time) / low +
                                    25e3 * std::sin(2 * M_PI * high * time) / high) /
                                       (2 * M_PI);
        });
    }

    // Packets of 1 to 4 ms, about 70 kHz wide, in the rest of the band.
    for (int packet = 0; packet < bursts_per_loop; ++packet) {
        const double centre = 3.2e6 + (rate / 2 - 3.3e6) * (packet * 2 % 5 + 0.5) / 5;
        add(&band[packet * length / bursts_per_loop],
            static_cast<std::size_t>(between(1e-3, 4e-3) * rate),
            rate,
            amplitude(),
            [=](double time) {
                return centre * time + 0.6 * std::sin(2 * M_PI * 3100 * time) +
                       0.4 * std::sin(2 * M_PI * 7300 * time);
            });
    }
    return band;
}

} // namespace gr::gpudsp::bench
