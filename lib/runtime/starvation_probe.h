// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/batching.h"
#include <gnuradio/runtime_types.h>
#include <vector>

namespace gr::gpudsp::runtime {

/*!
 * Tells readers that are slow from readers that wait for more than a window lets through,
 * as one does that wants a long packet, or a join whose other input lags far behind.
 *
 * It wakes every block downstream. A slow one is inside work() and does not respond. If
 * all respond, and none has read anything since, then only more input can help.
 */
class starvation_probe
{
public:
    static constexpr std::chrono::milliseconds period{ 25 };

    //! It finds starvation only when \p patience probes in a row have.
    starvation_probe(std::vector<gr::block*> downstream, int patience)
        : d_downstream(std::move(downstream)), d_patience(patience)
    {
    }

    //! To be called again and again while the window is full.
    bool finds_starvation(clock::time_point now);

    //! When there is room again.
    void reset() { d_next.reset(); }

private:
    std::vector<gr::block*> d_downstream;
    const int d_patience;
    int d_findings = 0;
    std::optional<clock::time_point> d_next;
    std::optional<std::uint64_t> d_read_when_woken;
};

} // namespace gr::gpudsp::runtime
