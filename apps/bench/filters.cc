// SPDX-License-Identifier: GPL-3.0-or-later

// The filters on arrays that are on the device already.

#include "arguments.h"
#include "bench.h"
#include "filter/fir_stream.h"
#include "runtime/array_runner.h"
#include <iostream>

namespace gr::gpudsp::bench {
namespace {

struct filter_case {
    bool is_complex;
    int taps;
    int interpolation = 1;
    int decimation = 1;
    int channels = 0; //!< For a translating filter or bank.

    std::string name() const
    {
        std::string text =
            fmt::format("{} {} taps", is_complex ? "complex" : "real", taps);
        if (interpolation > 1 || decimation > 1)
            text += fmt::format(", {}/{}", interpolation, decimation);
        return channels > 0 ? text + fmt::format(", {} shifted", channels) : text;
    }

    fir_settings settings() const
    {
        fir_settings result =
            fir_settings::of<float, float>(noise(taps), interpolation, decimation);
        if (is_complex)
            result.input = result.output = sample_type::complex64;
        for (int c = 0; c < channels; ++c)
            result.center_freqs.push_back(0.9 * (c + 0.7) / channels - 0.45);
        result.vector_output = true;
        return result;
    }
};

//! Input samples per second.
double rate_of(dev::device& device,
               const workspace& arrays,
               const fir_settings& settings,
               std::optional<fir_method> method)
{
    const stream_format format = settings.format();
    const std::size_t items = format.items_in(arrays.bytes() - 8192); // Outputs round up.
    fir_stream filter(device, settings, method);
    runtime::array_runner runner(filter);
    return static_cast<double>(items) /
           seconds_of([&] { runner.run(arrays.in(), items, { arrays.out() }); },
                      method ? 3 : 7);
}

std::string name_of(const fir_method& method)
{
    constexpr std::array<const char*, 4> names{ "tiled", "direct", "fused", "spectral" };
    const std::string name = names.at(static_cast<std::size_t>(method.algorithm));
    return method.transform > 0 ? fmt::format("{} {}", name, method.transform) : name;
}

} // namespace

void filters_on_gpu(context& run)
{
    std::vector<filter_case> cases;
    for (const bool is_complex : { true, false })
        for (const int taps : { 16, 128, 512, 2048 })
            cases.push_back({ is_complex, taps });
    cases.insert(cases.end(),
                 { { true, 2048, 1, 56 },
                   { true, 2048, 1, 56, 1 },
                   { true, 512, 1, 4 },
                   { true, 512, 4, 1 },
                   { true, 5281, 160, 147 },
                   { true, 81001, 1, 280 },
                   { true, 1 << 20 },
                   { true, 8192, 1, 280, 64 } });

    std::optional<workspace> arrays;
    for (const filter_case& each : cases) {
        const std::string name = "fir " + each.name();
        if (!run.has_gpu() || !run.wants(name))
            continue;
        if (!arrays)
            arrays.emplace(run.device, 1 << 30, false);
        const fir_settings settings = each.settings();
        // The ceiling is a copy of the input or of the output, whichever is larger.
        const auto copy = static_cast<double>(
            settings.format().items_in(static_cast<std::size_t>(arrays->copy_rate())));
        report(run,
               name,
               rate_of(run.device, *arrays, settings, {}),
               { { "a copy", copy } });
    }
}

void filter_methods(context& run)
{
    std::vector<filter_case> cases;
    for (const int taps :
         { 33, 48, 64, 128, 512, 1024, 2048, 4096, 8192, 15'000, 100'000 })
        cases.push_back({ true, taps });
    for (const int taps : { 33, 64, 128, 2048 })
        cases.push_back({ false, taps });
    for (const int decimation : { 2, 4, 8, 16, 56, 280 })
        for (const int per_output : { 4, 32, 128, 1024 })
            cases.push_back({ true, decimation * per_output, 1, decimation });
    for (const int interpolation : { 2, 8, 50 })
        for (const int per_input : { 8, 40, 400 })
            cases.push_back({ true, interpolation * per_input, interpolation });
    cases.insert(cases.end(),
                 { { false, 2048, 1, 56 },
                   { true, 99, 3, 2 },
                   { true, 3000, 3, 7 },
                   { true, 5281, 160, 147 },
                   { true, 2048, 1, 56, 1 },
                   { true, 200, 1, 10, 4 },
                   { true, 1500, 1, 70, 9 },
                   { true, 8192, 1, 280, 64 } });

    const workspace arrays(run.device, run.has_gpu() ? 1 << 28 : 1 << 23, false);
    double worst = 1, sum = 0;
    for (const filter_case& each : cases) {
        const fir_settings settings = each.settings();
        const fir_shape shape = settings.design().shape;
        const auto methods = fir_methods(run.device, shape);
        std::string line;
        double chosen = 0, best = 0;
        for (const fir_method& method : methods) {
            if (method.cost > 4 * methods.front().cost)
                break;
            const double rate = rate_of(run.device, arrays, settings, method);
            line +=
                fmt::format("  {} {:.4g} ({:.4g})",
                            name_of(method),
                            rate / 1e6,
                            shape.decimation / method.cost * (run.has_gpu() ? 1e6 : 1e3));
            chosen = chosen > 0 ? chosen : rate;
            best = std::max(best, rate);
        }
        std::cout << fmt::format(
                         "{:<38}{:>4.0f} %{}", each.name(), 100 * chosen / best, line)
                  << '\n';
        worst = std::min(worst, chosen / best);
        sum += chosen / best;
    }
    std::cout << fmt::format(
        "Each line: the chosen method's share of the fastest one's rate, then each "
        "method's MS/s (predicted).\nMean share {:.0f} %, least {:.0f} %, of {} cases.\n",
        100 * sum / static_cast<double>(cases.size()),
        100 * worst,
        cases.size());
}

} // namespace gr::gpudsp::bench
