// SPDX-License-Identifier: GPL-3.0-or-later

#include "air.h"
#include <algorithm>
#include <random>

namespace b210 {
namespace {

constexpr double speed_of_light = 299'792'458;

// The standard product checks for infinities, and so is not vectorised.
sample times(sample a, sample b)
{
    return { a.real() * b.real() - a.imag() * b.imag(),
             a.real() * b.imag() + a.imag() * b.real() };
}

//! Adds \p count samples of a carrier, times \p source if there is one.
void add_carrier(sample* sum,
                 const sample* source,
                 std::int64_t count,
                 double amplitude,
                 double turns_per_sample,
                 std::int64_t position)
{
    // Each block's phase is exact, and the steps within it come from a table.
    constexpr std::int64_t block = 64;
    const auto turn = [&](std::int64_t n) {
        const double turns = turns_per_sample * static_cast<double>(n);
        return std::polar(1.0, 2 * M_PI * (turns - std::floor(turns)));
    };
    std::array<sample, block> steps;
    for (std::int64_t n = 0; n < block; ++n)
        steps[n] = turn(n);
    for (std::int64_t first = 0; first < count; first += block) {
        const sample phase(amplitude * turn(position + first));
        for (std::int64_t n = first; n < std::min(count, first + block); ++n)
            sum[n] += times(times(phase, steps[n - first]), source ? source[n] : 1);
    }
}

// Drawing each sample anew would be too slow, so a packet is a random part of a table.
void add_noise(std::vector<sample>& sum, float amplitude, std::uint64_t seed)
{
    static const auto table = [] {
        std::vector<sample> values(1 << 21);
        std::mt19937 bits;
        std::normal_distribution<float> part(0, std::sqrt(0.5F));
        for (sample& value : values)
            value = { part(bits), part(bits) };
        return values;
    }();
    std::mt19937_64 bits(seed);
    const sample* noise = &table[bits() % (table.size() - sum.size())];
    const sample scale = std::polar(amplitude, static_cast<float>(bits() % 710));
    for (std::size_t n = 0; n < sum.size(); ++n)
        sum[n] += times(scale, noise[n]);
}

} // namespace

std::vector<sample> listen(const board& radio,
                           std::size_t channel,
                           std::int64_t start,
                           std::int64_t position,
                           std::int64_t count)
{
    const script& plan = radio.plan;
    const tuning& receiver = radio.rx[channel];
    std::vector<sample> sum(count);
    // Adds what a signal has from `first` until `end`, if it is within the band.
    const auto add = [&](const sample* source,
                         std::int64_t first,
                         std::int64_t end,
                         double amplitude,
                         double hertz) {
        const std::int64_t from = std::max(first, position);
        const std::int64_t length = std::min(end, position + count) - from;
        const double turns = (hertz - receiver.hertz) / receiver.rate;
        if (length > 0 && std::abs(turns) < 0.5)
            add_carrier(&sum[from - position],
                        source ? source + (from - first) : nullptr,
                        length,
                        amplitude,
                        turns,
                        from);
    };

    if (const auto& recording = plan.recordings[channel]; !recording.empty())
        for (std::int64_t n = 0; n < count; ++n)
            sum[n] = recording[(position + n) % recording.size()];
    if (plan.noise > 0)
        add_noise(sum, plan.noise, position * channels + channel);
    for (const script::tone& tone : plan.tones[channel])
        for (std::int64_t cycle = position - position % tone.period;
             cycle < position + count;
             cycle += tone.period)
            add(nullptr,
                cycle + tone.first,
                cycle + tone.first + tone.count,
                tone.amplitude,
                tone.hertz);
    if (radio.tx_channel)
        for (const script::echo& echo : plan.echoes)
            for (const board::packet& packet : radio.sent) {
                if (packet.first >= start + position + count)
                    break;
                add(packet.samples.data(),
                    packet.first - start + echo.delay,
                    packet.end() - start + echo.delay,
                    echo.amplitude,
                    radio.tx[*radio.tx_channel].hertz *
                        (1 - 2 * echo.velocity / speed_of_light));
            }
    return sum;
}

} // namespace b210
