// SPDX-License-Identifier: GPL-3.0-or-later

// A passive radar's map, with and without the canceller, from samples on the device.

#include "bench.h"
#include <gnuradio/gpudsp/clutter_canceller.h>
#include <gnuradio/gpudsp/cross_ambiguity.h>
#include <spdlog/fmt/fmt.h>

namespace gr::gpudsp::bench {

static void time_frame(context& run,
                       const std::string& name,
                       const cross_ambiguity_settings& settings,
                       bool cancels)
{
    if (!run.wants(name))
        return;
    const int frame = settings.batch * settings.batches;
    const auto count = static_cast<std::size_t>(frame);
    const dev::array<float> heard(run.device, noise(4 * count)),
        cleaned(run.device, 4 * count),
        power(run.device, std::size_t(settings.batches) * (settings.delay_max + 1));
    const std::array<void*, 2> inputs{ heard.data(), heard.data() + 2 * count },
        between{ cleaned.data(), cleaned.data() + 2 * count };
    void* const map = power.data();

    const std::string device = run.device.name();
    const auto mapper = cross_ambiguity::make(settings, device);
    const auto canceller =
        cancels ? clutter_canceller::make(frame, 0, settings.delay_max, false, device)
                : nullptr;
    const auto stream = run.device.make_stream();
    const double seconds = seconds_of([&] {
        if (canceller)
            canceller->enqueue({ *stream, inputs.data(), between.data(), count, 0 });
        mapper->enqueue(
            { *stream, (canceller ? between : inputs).data(), &map, count, 0 });
        stream->synchronize();
    });
    report(run,
           name,
           frame / seconds,
           { { fmt::format("{} MS/s", settings.samp_rate / 1e6), settings.samp_rate } },
           fmt::format("{:.2f} ms", 1e3 * seconds));
}

void passive_maps(context& run)
{
    if (run.has_gpu()) {
        const cross_ambiguity_settings wide{ 4096, 4096, 0, 1023, 30.72e6, 600e6 };
        time_frame(run, "passive map, 1024 delays", wide, false);
        time_frame(run, "passive map and canceller, 1024 delays", wide, true);
    }
    time_frame(run,
               "passive map and canceller, 400 delays",
               { 2000, 500, 0, 399, 2e6, 600e6 },
               true);
}

} // namespace gr::gpudsp::bench
