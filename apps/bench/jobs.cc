// SPDX-License-Identifier: GPL-3.0-or-later

// Whole jobs, from samples on the host to their results.

#include "bench.h"
#include "flowgraph.h"
#include "radar_frames.h"
#include "receivers.h"
#include <gnuradio/blocks/message_debug.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/filter/fft_filter_ccf.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/gpudsp/scanner.h>
#include <spdlog/fmt/fmt.h>

namespace gr::gpudsp::bench {
namespace {

using chain = std::vector<basic_block_sptr>;

//! Unlike the stock vector source, it copies whole runs.
struct loop_source final : sync_block {
    loop_source(const std::vector<gr_complex>& samples, int channels)
        : sync_block("loop_source",
                     io_signature::make(0, 0, 0),
                     io_signature::make(channels, channels, sizeof(gr_complex))),
          loop(samples)
    {
    }

    int
    work(int items, gr_vector_const_void_star& /*in*/, gr_vector_void_star& out) override
    {
        const std::size_t place = nitems_written(0) % loop.size();
        const auto count = std::min<std::size_t>(items, loop.size() - place);
        for (void* channel : out)
            std::copy_n(&loop[place], count, static_cast<gr_complex*>(channel));
        return static_cast<int>(count);
    }

    const std::vector<gr_complex>& loop;
};

//! Samples per second on each channel. Without \p samples the source is a null source.
double rate_of(const chain& blocks, const std::vector<gr_complex>* samples, int channels)
{
    const auto top = make_top_block("bench");
    block_sptr source = blocks::null_source::make(sizeof(gr_complex));
    if (samples)
        source = gnuradio::make_block_sptr<loop_source>(*samples, channels);
    if (blocks.empty())
        source->set_min_output_buffer(2 << 20); // As a batch makes it.
    connect_chain(*top, source, blocks);

    const basic_block_sptr last = blocks.empty() ? source : blocks.back();
    const auto outputs = last->output_signature();
    for (int port = 0; port < outputs->min_streams(); ++port)
        top->connect(
            last, port, blocks::null_sink::make(outputs->sizeof_stream_item(port)), 0);
    for (const char* port : { "bursts", "detections" })
        if (last->has_msg_port(pmt::intern(port)))
            top->msg_connect(last, port, blocks::message_debug::make(), "store");

    const double rate =
        output_rate(*top, *source, {}, std::chrono::seconds(blocks.empty() ? 1 : 3));
    for (const basic_block_sptr& each : blocks)
        check_faults({ std::dynamic_pointer_cast<block>(each) });
    return rate;
}

//! \p make builds the job for a device. Its peer on the CPU is a stock block, if there is
//! one.
void time_job(context& run,
              const std::string& name,
              double samp_rate,
              const std::function<chain(const std::string&)>& make,
              const std::function<std::vector<gr_complex>()>& signal)
{
    if (!run.wants(name))
        return;
    const std::vector<gr_complex> samples = signal();
    const chain blocks = make(run.device.name());
    const int channels = blocks.front()->input_signature()->min_streams();
    std::vector<reference> references{ { "real time", samp_rate } };
    if (run.has_gpu())
        references.insert(references.end(),
                          { { "the source", rate_of({}, &samples, channels) },
                            { "from a null source",
                              rate_of(make(run.device.name()), nullptr, channels) },
                            { "the CPU", rate_of(make("cpu"), &samples, channels) } });
    report(run, name, rate_of(blocks, &samples, channels), references);
}

std::vector<gr_complex> white()
{
    const std::vector<float> parts = noise(1 << 23);
    const auto* samples = reinterpret_cast<const gr_complex*>(parts.data());
    return { samples, samples + parts.size() / 2 };
}

} // namespace

void whole_jobs(context& run)
{
    const auto filter = [&](const std::string& device) -> chain {
        if (device == "cpu" && run.has_gpu())
            return { filter::fft_filter_ccf::make(1, noise(512)) };
        return { fir_filter_ccf::make(1, noise(512), device) };
    };
    time_job(run, "job filter, 512 taps", 56e6, filter, white);
    time_job(run, "job 4480 receivers", 56e6, receivers::chain, white);

    const double rate = run.has_gpu() ? 56e6 : 10e6;
    const auto scan = [=](const std::string& device) {
        return chain{ scanner::make({ rate }, device) };
    };
    time_job(run, fmt::format("job scanner at {} MS/s", rate / 1e6), rate, scan, [=] {
        return busy_band(rate);
    });

    time_job(run, "job pulse radar", radar::samp_rate, radar::pulse_chain, white);
    const auto passive = [](const std::string& device) {
        return radar::passive_chain(4096, 1024, 1024, device);
    };
    time_job(run, "job passive radar", radar::passive_rate, passive, white);
}

} // namespace gr::gpudsp::bench
