// SPDX-License-Identifier: GPL-3.0-or-later

// Blocks in a running flowgraph, from a null source to null sinks.

#include "arguments.h"
#include "bench.h"
#include "flowgraph.h"
#include <gnuradio/blocks/add_blk.h>
#include <gnuradio/blocks/copy.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/filter/fft_filter_ccf.h>
#include <gnuradio/filter/fft_filter_fff.h>
#include <gnuradio/filter/fir_filter_blk.h>
#include <gnuradio/filter/pfb_arb_resampler_ccf.h>
#include <gnuradio/gpudsp/channel_bank_ccf.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/gpudsp/pfb_arb_resampler.h>

namespace gr::gpudsp::bench {
namespace {

//! The source's rate in samples/s. \p bypass also connects it to the chain's end.
double rate_of(std::vector<block_sptr> chain, bool bypass = false, long source_buffer = 0)
{
    const auto top = make_top_block("bench");
    const int item = chain.empty() ? sizeof(gr_complex)
                                   : chain[0]->input_signature()->sizeof_stream_item(0);
    const auto source = blocks::null_source::make(item);
    source->set_min_output_buffer(0, source_buffer);
    if (bypass) {
        chain.insert(chain.begin(), blocks::copy::make(item));
        chain.push_back(blocks::add_cc::make());
        top->connect(source, 0, chain.back(), 1);
    }
    block_sptr last = source;
    for (const block_sptr& next : chain)
        top->connect(std::exchange(last, next), 0, next, 0);
    for (int port = 0; port < last->output_signature()->min_streams(); ++port)
        top->connect(last, port, blocks::null_sink::make(item), 0);

    // The warm-up must outlast the page faults of a long filter's first calls.
    return output_rate(*top, *source, chain, std::chrono::seconds(3));
}

block_sptr ours(int taps, const std::string& device)
{
    return fir_filter_ccf::make(1, noise(taps), device);
}
block_sptr stock_fir(int taps) { return filter::fir_filter_ccf::make(1, noise(taps)); }
block_sptr stock_fft(int taps) { return filter::fft_filter_ccf::make(1, noise(taps)); }

// With a buffer as large as a batch makes it.
reference source_alone() { return { "the source", rate_of({}, false, 2 << 20) }; }

} // namespace

void flowgraphs(context& run)
{
    const std::string device = run.device.name();
    if (const std::string name = "flowgraph 512 taps"; run.has_gpu() && run.wants(name))
        report(run,
               name,
               rate_of({ ours(512, device) }),
               { { "fft_filter", rate_of({ stock_fft(512) }) }, source_alone() });

    if (const std::string name = "flowgraph chain of four";
        run.has_gpu() && run.wants(name))
        report(run,
               name,
               rate_of({ ours(512, device),
                         ours(512, device),
                         ours(512, device),
                         ours(512, device) }),
               { { "one", rate_of({ ours(512, device) }) } });

    if (const std::string name = "flowgraph diamond, 64 taps"; run.wants(name))
        report(run,
               name,
               rate_of({ ours(64, device) }, true),
               { { "fir_filter", rate_of({ stock_fir(64) }, true) } });

    if (const std::string name = "flowgraph bank, 64 x 8192 taps, 1/280";
        run.wants(name)) {
        std::vector<double> centers(64);
        for (std::size_t c = 0; c < centers.size(); ++c)
            centers[c] = 8.1e5 * static_cast<double>(c) - 26e6;
        report(run,
               name,
               rate_of({ channel_bank_ccf::make(
                   280, noise(8192), centers, 56e6, false, device) }),
               { { "a B210", 56e6 }, source_alone() });
    }

    if (const std::string name = "flowgraph 262144 taps"; run.wants(name))
        report(run,
               name,
               rate_of({ ours(262144, device) }),
               { { "fft_filter", rate_of({ stock_fft(262144) }) } });

    if (const std::string name = "flowgraph cpu 262144 real taps"; run.wants(name)) {
        const std::vector<float> taps = noise(262144);
        report(run,
               name,
               rate_of({ fir_filter_fff::make(1, taps, "cpu") }),
               { { "fft_filter", rate_of({ filter::fft_filter_fff::make(1, taps) }) } });
    }

    if (const std::string name = "flowgraph bank, 40 x 67000 taps, 1/2240";
        run.wants(name)) {
        const auto bank = [&](int decimation) {
            const std::vector<double> centers(40, 1e6);
            return rate_of({ channel_bank_ccf::make(
                decimation, noise(67000), centers, 56e6, false, device) });
        };
        report(run, name, bank(2240), { { "1/2048", bank(2048) } });
    }

    if (const std::string name = "flowgraph pfb_arb_resampler_ccf, 0.91";
        run.wants(name)) {
        const std::vector<float> taps = noise(std::size_t{ 32 } * 32);
        report(run,
               name,
               rate_of({ pfb_arb_resampler_ccf::make(0.91F, taps, 32, device) }),
               { { "stock",
                   rate_of({ filter::pfb_arb_resampler_ccf::make(0.91F, taps, 32) }) } });
    }

    for (const int taps : { 16, 128, 512, 2048 })
        if (const std::string name = fmt::format("flowgraph cpu {} taps", taps);
            run.wants(name))
            report(run,
                   name,
                   rate_of({ ours(taps, "cpu") }),
                   { { "fir_filter", rate_of({ stock_fir(taps) }) },
                     { "fft_filter", rate_of({ stock_fft(taps) }) } });
}

} // namespace gr::gpudsp::bench
