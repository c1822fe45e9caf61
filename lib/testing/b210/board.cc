// SPDX-License-Identifier: GPL-3.0-or-later

#include "board.h"
#include <uhd/exception.hpp>
#include <algorithm>
#include <fstream>

namespace b210 {
namespace {

constexpr double max_unread_seconds = 0.1;
constexpr std::size_t payload_bits = 8 * 8160;

int bits_of(const uhd::stream_args_t& format)
{
    for (const int bits : { 8, 12, 16 })
        if (format.otw_format == "sc" + std::to_string(bits))
            return bits;
    throw uhd::value_error("b200: unknown wire format: " + format.otw_format);
}

} // namespace

time_spec_t board::now()
{
    const auto before = std::exchange(d_read_at, host_clock::now());
    time_spec_t time = d_time + std::chrono::duration<double>(d_read_at - before).count();
    if (read_time)
        time = std::min(time, *read_time + max_unread_seconds);
    return d_time = std::max(d_time, time);
}

void board::set_time(const time_spec_t& time)
{
    d_time = time;
    d_read_at = host_clock::now();
}

time_spec_t board::air_time() { return read_time ? std::min(now(), *read_time) : now(); }

void board::report(const std::string& name, const std::string& value) const
{
    if (!plan.report.empty())
        std::ofstream(plan.report, std::ios::app) << name << '=' << value << '\n';
}

std::size_t packet_samples(const uhd::stream_args_t& format)
{
    return payload_bits / (2 * bits_of(format));
}

void quantize(const uhd::stream_args_t& format, std::vector<sample>& samples)
{
    const auto steps = static_cast<float>((1 << (bits_of(format) - 1)) - 1);
    auto* parts = reinterpret_cast<float*>(samples.data());
    for (std::size_t i = 0; i < 2 * samples.size(); ++i) {
        const float scaled = parts[i] * steps;
        const auto rounded = static_cast<int>(scaled + std::copysign(0.5F, scaled));
        parts[i] = std::clamp(static_cast<float>(rounded), -steps, steps) / steps;
    }
}

} // namespace b210
