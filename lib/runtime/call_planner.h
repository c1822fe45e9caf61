// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/block_ports.h"
#include "runtime/buffer_sizer.h"
#include <gnuradio/block_detail.h>

namespace gr::gpudsp::runtime {

/*!
 * Decides when a block makes its next call and how large that is, and waits until then.
 *
 * The scheduler cannot do this for us. It has no deadline finer than a millisecond, and
 * returning 0 from work() would spin a core.
 */
class call_planner
{
public:
    //! Runs whenever the block is woken during a wait, which goes on if it returns true.
    using wake_handler = std::function<bool()>;

    //! Only after every block has started, as it surveys the flowgraph.
    call_planner(gr::block& block,
                 const block_ports& ports,
                 const buffer_sizer& sizer,
                 wake_handler on_wake);

    /*!
     * Waits for a batch of input or its deadline, and then for room in the outputs.
     * Returns the call's input items, or 0 if the stream has ended.
     *
     * \p offered is the scheduler's noutput_items, which tells the user's cap on a call.
     */
    std::size_t await_call(int offered, seconds max_latency);

    //! After a call has been computed, before it consumes and produces.
    void adapt_min_call();

private:
    struct supply {
        std::size_t items; //!< New items on the emptiest input.
        bool ended;        //!< No more will come there.
        stream_buffer* buffer;
    };

    supply pending() const;
    std::size_t max_call() const;
    bool is_source_stalled(const supply& input) const;
    std::size_t await_input(seconds max_latency);
    std::size_t await_room(std::size_t items);
    bool watch_full_inputs();
    bool wait(bool for_input, clock::time_point until);

    const block_ports& d_ports;
    peer& d_self;
    const stream_format& d_format;
    gr::tpb_detail& d_signals;
    const wake_handler d_on_wake;
    const std::size_t d_batch;
    const std::size_t d_initial_min_call;
    const surroundings d_around;
    std::size_t d_largest_offer = 0;
};

} // namespace gr::gpudsp::runtime
