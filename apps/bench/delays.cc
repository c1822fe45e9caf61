// SPDX-License-Identifier: GPL-3.0-or-later

// How far filters lag behind a throttled source, and the host cores that they use.

#include "arguments.h"
#include "bench.h"
#include "flowgraph.h"
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/throttle.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <ctime>
#include <iostream>

namespace gr::gpudsp::bench {
namespace {

using namespace std::chrono_literals;

struct load {
    double median_lag; //!< In seconds.
    double cores;
};

load load_of(const std::vector<block_sptr>& chain, double rate)
{
    const auto top = make_top_block("bench");
    const auto radio = blocks::throttle::make(sizeof(gr_complex), rate);
    const auto sink = blocks::null_sink::make(sizeof(gr_complex));
    radio->set_max_noutput_items(static_cast<int>(std::min(rate / 1000, 8192.0)));
    top->connect(blocks::null_source::make(sizeof(gr_complex)), 0, radio, 0);
    block_sptr last = radio;
    for (const block_sptr& next : chain)
        top->connect(std::exchange(last, next), 0, next, 0);
    top->connect(last, 0, sink, 0);

    top->start();
    std::this_thread::sleep_for(1s);
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t busy = std::clock();
    std::vector<double> lags(300);
    for (double& lag : lags) {
        std::this_thread::sleep_for(3ms);
        const std::uint64_t arrived = sink->nitems_read(0);
        lag = static_cast<double>(radio->nitems_written(0) - arrived) / rate;
    }
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    const double cores =
        static_cast<double>(std::clock() - busy) / CLOCKS_PER_SEC / elapsed.count();
    top->stop();
    top->wait();
    check_faults(chain);
    return { median_of(lags), cores };
}

} // namespace

void delays(context& run)
{
    struct setting {
        int filters;
        double rate, max_latency;
    };
    for (const auto& [filters, rate, max_latency] : { setting{ 1, 48e3, 0.01 },
                                                      { 8, 48e3, 0.01 },
                                                      { 1, 56e6, 0.01 },
                                                      { 8, 56e6, 0.01 },
                                                      { 8, 56e6, 0.001 } }) {
        const std::string name =
            fmt::format("delay of {} x 512 taps, {:g} MS/s, max_latency {:g} ms",
                        filters,
                        rate / 1e6,
                        max_latency * 1e3);
        if (!run.wants(name) || (!run.has_gpu() && filters * rate > 56e6))
            continue;
        std::vector<block_sptr> chain;
        for (int i = 0; i < filters; ++i) {
            const auto filter = fir_filter_ccf::make(1, noise(512), run.device.name());
            filter->set_max_latency(max_latency);
            chain.push_back(filter);
        }
        const load ours = load_of(chain, rate), source = load_of({}, rate);
        std::cout << fmt::format(
            "{}: a median lag of {:.1f} ms, and {:.2f} cores over the source's\n",
            name,
            1e3 * ours.median_lag,
            ours.cores - source.cores);
        ++run.reported;
    }
}

} // namespace gr::gpudsp::bench
