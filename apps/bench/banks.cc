// SPDX-License-Identifier: GPL-3.0-or-later

// The channelizer and the other banks: on the GPU against a copy, and in flowgraphs.

#include "arguments.h"
#include "bench.h"
#include "flowgraph.h"
#include "integers.h"
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/stream_to_streams.h>
#include <gnuradio/filter/pfb_channelizer_ccf.h>
#include <gnuradio/gpudsp/channelizer_ccf.h>
#include <gnuradio/gpudsp/demodulator_bank.h>
#include <gnuradio/gpudsp/receiver_bank.h>

namespace gr::gpudsp::bench {
namespace {

constexpr std::size_t branch_taps = 16;

receiver_bank::sptr receivers(int count, double samp_rate, const std::string& device)
{
    std::vector<double> centers(count);
    for (int c = 0; c < count; ++c)
        centers[c] = (c - count / 2.0) * 12.5e3;
    return receiver_bank::make(samp_rate, 25e3, centers, { 11e3 }, device);
}

//! With the squelch open, which is the most work.
demodulator_bank::sptr demodulators(int count, const std::string& device)
{
    return demodulator_bank::make({ count, 25e3, 12.5e3, { modulation::nfm }, {} },
                                  device);
}

//! Against a copy of the input.
void time_on_gpu(context& run,
                 const std::string& name,
                 const std::function<std::shared_ptr<device_block>()>& make)
{
    if (!run.has_gpu() || !run.wants(name))
        return;
    const workspace arrays(run.device, 1 << 30, false);
    const auto stream = run.device.make_stream();
    const std::size_t free = run.device.free_memory();
    const auto start = std::chrono::steady_clock::now();
    const auto block = make();
    const std::chrono::duration<double> building =
        std::chrono::steady_clock::now() - start;
    const std::size_t taken = free - std::min(free, run.device.free_memory());

    const std::size_t items =
        round_down(block->format().items_in(arrays.bytes()), block->format().step);
    const void* in = arrays.in();
    void* out = arrays.out();
    const double seconds = seconds_of([&] {
        block->enqueue({ *stream, &in, &out, items, 0 });
        stream->synchronize();
    });
    report(run,
           name,
           static_cast<double>(items * block->format().inputs[0]) / sizeof(gr_complex) /
               seconds,
           { { "a copy", arrays.copy_rate() / sizeof(gr_complex) } },
           fmt::format("built in {:.2f} s, {} MiB", building.count(), taken >> 20));
}

//! Input samples per second, from a null source to null sinks.
double
rate_of(const block_sptr& block, int inputs, int outputs, const block_sptr& before = {})
{
    const auto top = make_top_block("bench");
    const auto source = blocks::null_source::make(sizeof(gr_complex));
    block_sptr feed = source;
    if (inputs > 1 || before) {
        feed =
            before ? before : blocks::stream_to_streams::make(sizeof(gr_complex), inputs);
        top->connect(source, 0, feed, 0);
    }
    for (int port = 0; port < inputs; ++port)
        top->connect(feed, port, block, port);
    const auto sink =
        blocks::null_sink::make(block->output_signature()->sizeof_stream_item(0));
    for (int port = 0; port < outputs; ++port)
        top->connect(block, port, sink, port);
    return output_rate(*top, *source, { block }, std::chrono::seconds(2));
}

} // namespace

void banks(context& run)
{
    const std::string device = run.device.name();
    for (const int count : { 64, 1024, 4480 })
        time_on_gpu(run, fmt::format("bank channelizer of {}", count), [&] {
            return channelizer_ccf::make(
                count, noise(branch_taps * count), 1, 100, true, device);
        });
    for (const int count : { 1024, 4480 })
        time_on_gpu(run, fmt::format("bank receivers, {}", count), [&] {
            return receivers(count, 56e6, device);
        });
    time_on_gpu(
        run, "bank of 4480 demodulators", [&] { return demodulators(4480, device); });

    if (const char* name = "cpu channelizer, 64 ports"; run.wants(name)) {
        const std::vector<float> taps = noise(branch_taps * 64);
        report(run,
               name,
               rate_of(channelizer_ccf::make(64, taps, 1, 100, false, "cpu"), 1, 64),
               { { "stock",
                   rate_of(filter::pfb_channelizer_ccf::make(64, taps, 1), 64, 64) } });
    }
    if (const char* name = "cpu 400 receivers"; run.wants(name))
        report(run,
               name,
               rate_of(receivers(400, 10e6, "cpu"), 1, 1),
               { { "real time", 10e6 } });
    if (const char* name = "cpu 400 demodulated receivers"; run.wants(name))
        report(run,
               name,
               rate_of(demodulators(400, "cpu"), 1, 1, receivers(400, 10e6, "cpu")),
               { { "real time", 10e6 } });
}

} // namespace gr::gpudsp::bench
