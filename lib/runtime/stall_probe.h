// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/topology.h"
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
    void survey(gr::buffer& buffer);

    //! For any thread, again and again while the queue is full.
    bool finds_stall(clock::time_point now);

    //! Forgets the flowgraph, which unlock() may have changed.
    void reset();

private:
    std::mutex d_mutex;
    block_rates d_downstream;
    int d_patience = 0; //!< The probes in a row that must find no progress.
    int d_findings = 0;
    clock::time_point d_next;
    std::optional<std::uint64_t> d_items_read; //!< By all of them, at the latest probe.
};

} // namespace gr::gpudsp::runtime
