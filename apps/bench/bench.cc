// SPDX-License-Identifier: GPL-3.0-or-later

#include "bench.h"
#include "arguments.h"
#include "integers.h"
#include <chrono>
#include <iostream>
#include <random>

namespace gr::gpudsp::bench {

void report(context& run,
            const std::string& name,
            double rate,
            std::vector<reference> references,
            const std::string& remark)
{
    if (const auto peer = run.cupy.find(name); peer != run.cupy.end())
        references.push_back({ "CuPy", peer->second });
    std::string line = fmt::format("{:<44}{:>9.0f} MS/s", name, rate / 1e6);
    for (const auto& [what, other] : references)
        line += fmt::format("  {:>6.2f} x {} ({:.0f})", rate / other, what, other / 1e6);
    std::cout << line << (remark.empty() ? "" : "  ") << remark << '\n';
    ++run.reported;
}

double median_of(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

double seconds_of(const std::function<void()>& action,
                  int repeats,
                  const std::function<void()>& tidy)
{
    action();
    tidy();
    std::vector<double> times;
    for (int i = 0; i < repeats; ++i) {
        const auto start = std::chrono::steady_clock::now();
        action();
        times.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
                .count());
        tidy();
    }
    return median_of(times);
}

std::vector<float> noise(std::size_t count, bool positive)
{
    std::mt19937 engine(count);
    std::normal_distribution<float> normal;
    std::vector<float> values(count);
    for (float& value : values)
        value = positive ? std::abs(normal(engine)) : normal(engine);
    return values;
}

workspace::workspace(dev::device& device, std::size_t max_bytes, bool positive)
    : d_stream(device.make_stream()),
      d_in(device,
           std::min(max_bytes, next_power_of_two(device.free_memory() / 8)) /
               sizeof(float)),
      d_out(device, d_in.size())
{
    const std::vector<float> pattern =
        noise(std::min<std::size_t>(d_in.size(), 1 << 21), positive);
    d_stream->upload(d_in.data(), pattern.data(), pattern.size() * sizeof(float));
    for (std::size_t filled = pattern.size(); filled < d_in.size(); filled *= 2)
        d_stream->copy(d_in.data() + filled, d_in.data(), filled * sizeof(float));
    d_stream->synchronize();
}

double workspace::copy_rate() const
{
    return static_cast<double>(bytes()) / seconds_of([this] {
               d_stream->copy(out(), in(), bytes());
               d_stream->synchronize();
           });
}

} // namespace gr::gpudsp::bench
