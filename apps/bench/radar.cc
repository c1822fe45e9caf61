// SPDX-License-Identifier: GPL-3.0-or-later

// Six frames of echoes, through the radar blocks' operations, to a detection list.

#include "bench.h"
#include "detect/cfar_detector.h"
#include "radar_frames.h"
#include "runtime/array_runner.h"
#include <gnuradio/gpudsp/radar_scene.h>
#include <gnuradio/gpudsp/range_doppler.h>

namespace gr::gpudsp::bench {
namespace {

constexpr std::size_t frames = 6, rows = frames * radar::pulses;

class radar_chain final : public operation
{
public:
    radar_chain(dev::device& device, operation& map)
        : operation(device, map.format()),
          d_map(map),
          d_detector(device, radar::detector),
          d_power(device, frames * radar::cells),
          d_runner(*this)
    {
        d_detector.set_listing(true);
        d_detector.measure_peaks();
    }

    void detect(const gr_complex* echoes)
    {
        for (std::size_t done = 0; done < rows; done += d_detector.max_listed()) {
            const std::size_t count = std::min(d_detector.max_listed(), rows - done);
            d_runner.run(echoes + done * radar::samples, count, { nullptr });
            if (d_detector.take_hits(4096).hits.empty())
                throw std::runtime_error("the radar chain has missed its targets");
        }
    }

private:
    void enqueue(const chunk& chunk) override
    {
        void* const power = d_power.data();
        const std::array<void*, 2> unwanted{};
        d_map.enqueue({ chunk.stream, chunk.in, &power, chunk.items, 0 });
        d_detector.enqueue({ chunk.stream, &power, unwanted.data(), chunk.items, 0 });
    }

    operation& d_map;
    cfar_detector d_detector;
    const dev::array<float> d_power;
    runtime::array_runner d_runner;
};

} // namespace

void radar_maps(context& run)
{
    const std::string from_host = "radar, six frames from the host";
    const std::string on_gpu = "radar, six frames on the GPU";
    if (!run.wants(from_host) && !run.wants(on_gpu))
        return;

    const dev::array<gr_complex> echoes(run.device, frames * radar::cells);
    const dev::memory pinned = run.device.allocate_pinned(echoes.bytes());
    const auto stream = run.device.make_stream();
    const auto scene = radar_scene::make(radar::scene_of_targets(), run.device.name());
    void* const out = echoes.data();
    scene->enqueue({ *stream, nullptr, &out, echoes.size(), 0 });
    stream->download(pinned.get(), out, echoes.bytes());
    stream->synchronize();

    const auto map =
        range_doppler_pulse::make(radar::map, radar::pulse(), run.device.name());
    radar_chain chain(run.device, *map);
    const auto count = static_cast<double>(echoes.size());
    const auto time =
        [&](const std::string& name, const void* in, const reference& ceiling) {
            const double seconds =
                seconds_of([&] { chain.detect(static_cast<const gr_complex*>(in)); });
            report(run,
                   name,
                   count / seconds,
                   { ceiling },
                   fmt::format("{:.2f} ms", 1e3 * seconds));
        };
    const reference radio{ "a B210", radar::samp_rate };
    const auto upload = [&] {
        stream->upload(out, pinned.get(), echoes.bytes());
        stream->synchronize();
    };
    if (run.wants(from_host))
        time(from_host,
             pinned.get(),
             run.has_gpu() ? reference{ "the upload", count / seconds_of(upload) }
                           : radio);
    if (run.wants(on_gpu) && run.has_gpu())
        time(on_gpu, out, radio);
}

} // namespace gr::gpudsp::bench
