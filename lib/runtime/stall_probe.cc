// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/stall_probe.h"
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

namespace gr::gpudsp::runtime {
namespace {

constexpr int never = -1;

/*
 * How many probes in a row must find no progress. Only a join of related streams is a
 * likely cause of a stall. A join with an unrelated stream just waits for that stream.
 * Any other block has probably been paused, so it gets much longer.
 */
int patience_for(const joins& found)
{
    if (found.related != found.unrelated)
        return found.related ? 1 : never;
    return std::chrono::seconds(2) / stall_probe::period;
}

std::uint64_t items_read(gr::block_detail& detail)
{
    std::uint64_t items = 0;
    for (int port = 0; port < detail.ninputs(); ++port) {
        if (const auto reader = detail.input(port)) {
            const gr::thread::scoped_lock lock(*reader->mutex());
            items += reader->nitems_read();
        }
    }
    return items;
}

// A block's thread clears this flag whenever it looks for work.
bool has_responded(gr::block_detail& detail)
{
    const gr::thread::scoped_lock lock(detail.d_tpb.mutex);
    return !detail.d_tpb.output_changed || detail.done();
}

} // namespace

void stall_probe::survey(gr::buffer& buffer)
{
    const std::lock_guard lock(d_mutex);
    if (d_downstream.empty()) {
        d_downstream = downstream_of(buffer);
        d_patience = patience_for(joins_after(buffer));
    }
}

bool stall_probe::finds_stall(clock::time_point now)
{
    const std::lock_guard lock(d_mutex);
    if (d_patience == never || now < d_next)
        return false;
    d_next = now + period;

    bool all_responded = true;
    std::uint64_t read = 0;
    for (const auto& [block, rate] : d_downstream) {
        all_responded = all_responded && has_responded(*block->detail());
        read += items_read(*block->detail());
    }
    const bool is_idle = std::exchange(d_items_read, read) == read;
    d_findings = is_idle && all_responded ? d_findings + 1 : 0;

    // The first finding only starts the test: the blocks have not been woken yet.
    if (is_idle)
        for (const auto& [block, rate] : d_downstream)
            block->detail()->d_tpb.notify_msg();
    if (d_findings <= d_patience)
        return false;
    d_findings = 0;
    return true;
}

void stall_probe::reset()
{
    const std::lock_guard lock(d_mutex);
    d_downstream.clear();
    d_items_read.reset();
    d_findings = 0;
}

} // namespace gr::gpudsp::runtime
