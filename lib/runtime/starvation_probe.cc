// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/starvation_probe.h"
#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>

namespace gr::gpudsp::runtime {
namespace {

std::uint64_t items_read(gr::block_detail& detail)
{
    std::uint64_t items = 0;
    for (int i = 0; i < detail.ninputs(); ++i) {
        if (const auto reader = detail.input(i)) {
            const gr::thread::scoped_lock lock(*reader->mutex());
            items += reader->nitems_read();
        }
    }
    return items;
}

// A block's thread clears the flag whenever it looks for work.
bool has_responded(gr::block_detail& detail)
{
    const gr::thread::scoped_lock lock(detail.d_tpb.mutex);
    return !detail.d_tpb.output_changed || detail.done();
}

} // namespace

bool starvation_probe::finds_starvation(clock::time_point now)
{
    if (!d_next) {
        d_next = now + period;
        d_read_when_woken.reset();
    }
    if (now < *d_next)
        return false;
    d_next = now + period;

    bool all_responded = true;
    std::uint64_t read = 0;
    for (gr::block* block : d_downstream) {
        all_responded = all_responded && has_responded(*block->detail());
        read += items_read(*block->detail());
    }
    for (gr::block* block : d_downstream)
        block->detail()->d_tpb.notify_msg();
    const bool is_starved =
        std::exchange(d_read_when_woken, read) == read && all_responded;
    d_findings = is_starved ? d_findings + 1 : 0;
    return d_findings >= d_patience;
}

} // namespace gr::gpudsp::runtime
