// SPDX-License-Identifier: GPL-3.0-or-later

// The radars, the scanner and the receivers behind a source that behaves as a radio does.

#include "arguments.h"
#include "bench.h"
#include "flowgraph.h"
#include "paced_source.h"
#include "radar_frames.h"
#include "receivers.h"
#include "runtime/dicts.h"
#include "runtime/message_base.h"
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/gpudsp/channel_recorder.h>
#include <gnuradio/gpudsp/radar_scene.h>
#include <gnuradio/gpudsp/scanner.h>
#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace gr::gpudsp::bench {
namespace {

struct listener : virtual block {
};

//! Records each message's latency from its last sample.
class stopwatch final : public runtime::message_base<listener>
{
public:
    //! \p duration is for messages that state none.
    stopwatch(const paced_source& radio, double duration)
        : block("stopwatch", io_signature::make(0, 0, 0), io_signature::make(0, 0, 0)),
          message_base("in"),
          d_radio(radio),
          d_duration(duration)
    {
    }

    std::vector<double> delays;

private:
    void receive(const pmt::pmt_t& message) override
    {
        using namespace runtime;
        const double first =
            radio_time::from(field(message, "rx_time")).value() - radio_time{};
        delays.push_back(d_radio.now() - first -
                         number(field(message, "duration")).value_or(d_duration));
    }

    const paced_source& d_radio;
    const double d_duration;
};

double resident_mib()
{
    std::size_t total = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return static_cast<double>(resident * sysconf(_SC_PAGESIZE)) / (1 << 20);
}

std::vector<gr_complex> loop_of(scene_settings settings, std::size_t length)
{
    settings.length = static_cast<std::int64_t>(length);
    const auto top = make_top_block("bench");
    const auto sink = blocks::vector_sink_c::make(1, static_cast<int>(length));
    top->connect(radar_scene::make(settings, "cpu"), 0, sink, 0);
    top->run();
    return sink->data();
}

//! Half a second of noise, with a carrier in every 100th channel for the first 0.2 s.
std::vector<gr_complex> keyed_band(int channels)
{
    std::vector<gr_complex> period(channels), loop(28'000'000);
    for (int c = 0; c < channels; c += 100)
        for (int n = 0; n < channels; ++n)
            period[n] +=
                std::polar(0.3F,
                           static_cast<float>(2 * M_PI * (c * n % channels) / channels +
                                              c * c % 11));
    const std::vector<float> parts = noise(1 << 23);
    for (std::size_t n = 0; n < loop.size(); ++n)
        loop[n] =
            gr_complex(parts[2 * n % parts.size()], parts[(2 * n + 1) % parts.size()]) +
            (n < loop.size() * 2 / 5 ? period[n % channels] : 0);
    return loop;
}

void endure(context& run,
            const std::string& name,
            std::vector<gr_complex> loop,
            const std::vector<basic_block_sptr>& chain,
            const char* port,
            double seconds,
            double rate = radar::samp_rate)
{
    const double frame_seconds = static_cast<double>(loop.size()) / rate;
    const auto top = make_top_block("bench");
    const auto radio = gnuradio::make_block_sptr<paced_source>(
        std::move(loop), rate, chain.front()->input_signature()->min_streams());
    const auto watch = gnuradio::make_block_sptr<stopwatch>(*radio, frame_seconds);
    connect_chain(*top, radio, chain);
    top->msg_connect(chain.back(), port, watch, "in");

    top->start();
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds / 10));
    const double host = resident_mib(),
                 gpu = static_cast<double>(run.device.free_memory());
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds * 9 / 10));
    const double host_growth = resident_mib() - host;
    const double gpu_growth =
        run.has_gpu() ? (gpu - run.device.free_memory()) / (1 << 20) : 0;
    top->stop();
    top->wait();
    for (const basic_block_sptr& each : chain)
        check_faults({ std::dynamic_pointer_cast<block>(each) });

    std::vector<double>& delays = watch->delays;
    std::sort(delays.begin(), delays.end());
    const auto milliseconds = [&](std::size_t percent) {
        return delays.empty() ? NAN : 1e3 * delays[delays.size() * percent / 100];
    };
    std::cout
        << fmt::format(
               "{}, {} s at {} MS/s: {} samples dropped; {} messages, delayed {:.1f} ms "
               "(median) and {:.1f} ms (99th percentile); memory grew by {:.1f} MiB on "
               "the host and {:.1f} MiB on the GPU",
               name,
               seconds,
               rate / 1e6,
               radio->dropped(),
               delays.size(),
               milliseconds(50),
               milliseconds(99),
               host_growth,
               gpu_growth)
        << '\n';
    ++run.reported;
}

} // namespace

void paced_chains(context& run, double seconds)
{
    const std::string device = run.device.name();
    if (const std::string name = "paced radar"; run.wants(name))
        endure(run,
               name,
               loop_of(radar::scene_of_targets(), radar::cells),
               radar::pulse_chain(device),
               "detections",
               seconds);

    if (const std::string name = "paced passive radar"; run.wants(name)) {
        // Frames of 0.5 s, out to 60 km and 400 Hz.
        constexpr int batch = 38400, batches = 400;
        const std::vector<float> parts = noise(std::size_t{ 2 } * batch * batches);
        const auto* samples = reinterpret_cast<const gr_complex*>(parts.data());
        endure(run,
               name,
               { samples, samples + parts.size() / 2 },
               radar::passive_chain(batch, batches, 6148, device),
               "detections",
               seconds,
               radar::passive_rate);
    }

    if (const std::string name = "paced scanner"; run.wants(name))
        endure(run,
               name,
               busy_band(radar::samp_rate),
               { scanner::make({ radar::samp_rate }, device) },
               "bursts",
               seconds);

    if (const std::string name = "paced 4480 receivers"; run.wants(name)) {
        std::string folder = std::filesystem::temp_directory_path() / "gpudsp_XXXXXX";
        if (!mkdtemp(folder.data()))
            throw std::runtime_error("cannot make " + folder);
        auto chain = receivers::chain(device);
        chain.push_back(channel_recorder::make(
            folder, receivers::channels, receivers::audio_rate, {}, {}, device));
        endure(run, name, keyed_band(receivers::channels), chain, "recorded", seconds);
        std::filesystem::remove_all(folder);
    }
}

} // namespace gr::gpudsp::bench
