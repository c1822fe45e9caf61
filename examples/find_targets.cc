// SPDX-License-Identifier: GPL-3.0-or-later

// A pulse radar in C++: prints the targets in four frames of a simulated scene.

#include <gnuradio/gpudsp/cfar_2d.h>
#include <gnuradio/gpudsp/chirp.h>
#include <gnuradio/gpudsp/pulse_framer.h>
#include <gnuradio/gpudsp/radar_scene.h>
#include <gnuradio/gpudsp/range_doppler.h>
#include <gnuradio/gpudsp/target_extractor.h>
#include <gnuradio/top_block.h>
#include <cstdio>
#include <stdexcept>

namespace {

namespace gpudsp = gr::gpudsp;

constexpr double samp_rate = 56e6;
constexpr double center_freq = 5.8e9;
constexpr double bandwidth = 42e6;
constexpr int chirp_length = 256;
constexpr int period = 4096;
constexpr int samples = 1024;
constexpr int pulses = 128;
constexpr std::int64_t frames = 4;

class target_printer : public gr::block
{
public:
    target_printer()
        : block("target_printer",
                gr::io_signature::make(0, 0, 0),
                gr::io_signature::make(0, 0, 0))
    {
        message_port_register_in(pmt::mp("targets"));
        set_msg_handler(pmt::mp("targets"), print);
    }

private:
    static void print(const pmt::pmt_t& message)
    {
        const auto field = [&](const char* key) {
            return pmt::dict_ref(message, pmt::mp(key), pmt::PMT_NIL);
        };
        for (std::size_t i = 0; i < pmt::length(field("range")); ++i)
            std::printf("frame %ld: %7.1f m %+6.1f m/s %5.1f dB\n",
                        pmt::to_long(field("frame")),
                        pmt::f64vector_ref(field("range"), i),
                        pmt::f64vector_ref(field("velocity"), i),
                        pmt::f32vector_ref(field("snr_db"), i));
    }
};

auto make_scene()
{
    gpudsp::scene_settings scene;
    scene.samples = chirp_length;
    scene.bandwidth = bandwidth;
    scene.samp_rate = samp_rate;
    scene.center_freq = center_freq;
    scene.period = period;
    scene.targets = { { 400, 15, 0.15 }, { 1100, -40, 0.1 } }; // m, m/s, amplitude
    scene.length = frames * pulses * period;
    return gpudsp::radar_scene::make(scene);
}

auto make_detector()
{
    gpudsp::cfar_2d_settings cfar;
    cfar.rows = pulses;
    cfar.cols = samples;
    cfar.row_span = { 8, 3, gpudsp::cfar_edge::wrap };
    cfar.col_span = { 16, 4, gpudsp::cfar_edge::shrink };
    cfar.rule.method = gpudsp::cfar_method::median;
    return gpudsp::cfar_2d::make(cfar);
}

void run()
{
    const auto scene = make_scene();
    const auto framer = gpudsp::pulse_framer::make(samples, pulses, samp_rate, period);
    const gpudsp::range_doppler_settings map{
        samples, pulses, samp_rate, center_freq, period
    };
    const auto maps = gpudsp::range_doppler_pulse::make(
        map, gpudsp::chirp(chirp_length, bandwidth, samp_rate));
    const auto detector = make_detector();
    const auto extractor = gpudsp::target_extractor::make(/*min_snr_db=*/15);
    const auto printer = gnuradio::make_block_sptr<target_printer>();

    const auto top = gr::make_top_block("find_targets");
    top->connect(scene, 0, framer, 0);
    top->connect(framer, 0, maps, 0);
    top->connect(maps, 0, detector, 0);
    top->msg_connect(detector, "detections", extractor, "detections");
    top->msg_connect(extractor, "targets", printer, "targets");
    top->run();

    for (const std::string& fault :
         { scene->error(), framer->error(), maps->error(), detector->error() })
        if (!fault.empty())
            throw std::runtime_error(fault);
}

} // namespace

int main()
{
    try {
        run();
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "find_targets: %s\n", problem.what());
        return 1;
    }
}
