// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/topology.h"
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <mutex>
#include <optional>

namespace gr::gpudsp::runtime {

/*!
 * Tells whether the readers of a full queue are slow, or stalled until it holds more: a
 * join whose other input lags far behind, or a block that waits without a forecast.
 *
 * It wakes every block downstream. A slow block is inside work(), and does not respond.
 * If all respond, and none has read anything since, then only more input can help.
 */
class stall_probe
{
public:
    static constexpr std::chrono::milliseconds period{ 25 };

    //! Learns the flowgraph after \p buffer, once per run.
    void survey(gr::buffer& buffer)
    {
        const std::lock_guard lock(d_mutex);
        if (d_downstream.empty()) {
            d_downstream = downstream_of(buffer);
            d_patience = patience_for(joins_after(buffer));
        }
    }

    //! For any thread, again and again while the queue is full.
    bool finds_stall(clock::time_point now)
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

    //! Forgets the flowgraph, which unlock() may have changed.
    void reset()
    {
        const std::lock_guard lock(d_mutex);
        d_downstream.clear();
        d_items_read.reset();
        d_findings = 0;
    }

private:
    static constexpr int never = -1;

    /*
     * How many probes in a row must find no progress. Only a join of related streams is a
     * likely cause of a stall. A join with an unrelated stream just waits for that
     * stream. Any other block has probably been paused, so it gets much longer.
     */
    static int patience_for(const joins& found)
    {
        if (found.related != found.unrelated)
            return found.related ? 1 : never;
        return std::chrono::seconds(2) / period;
    }

    static std::uint64_t items_read(gr::block_detail& detail)
    {
        std::uint64_t items = 0;
        for (int port = 0; port < detail.ninputs(); ++port)
            if (const auto reader = detail.input(port)) {
                const gr::thread::scoped_lock lock(*reader->mutex());
                items += reader->nitems_read();
            }
        return items;
    }

    // A block's thread clears this flag whenever it looks for work.
    static bool has_responded(gr::block_detail& detail)
    {
        const gr::thread::scoped_lock lock(detail.d_tpb.mutex);
        return !detail.d_tpb.output_changed || detail.done();
    }

    std::mutex d_mutex;
    block_rates d_downstream;
    int d_patience = 0; //!< The probes in a row that must find no progress.
    int d_findings = 0;
    clock::time_point d_next;
    std::optional<std::uint64_t> d_items_read; //!< By all of them, at the latest probe.
};

} // namespace gr::gpudsp::runtime
