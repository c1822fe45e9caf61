// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "integers.h"
#include "runtime/block_ports.h"
#include "runtime/buffer_sizer.h"
#include <gnuradio/block_detail.h>
#include <climits>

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
                 wake_handler on_wake)
        : d_ports(ports),
          d_self(*peer::of(block)),
          d_format(d_self.op.format()),
          d_signals(block.detail()->d_tpb),
          d_on_wake(std::move(on_wake)),
          d_batch(sizer.batch()),
          d_initial_min_call(d_self.min_call),
          d_around(block, d_batch)
    {
        d_self.deadline = clock::time_point::max();
        for (const input_port& input : ports.inputs())
            if (input.managed)
                input.managed->survey();
        for (std::size_t i = 0; i < ports.outputs().size(); ++i)
            if (stream_buffer* buffer = ports.outputs()[i].managed) {
                buffer->survey();
                buffer->set_writer_limits(sizer.user_cap(i), d_around.feeds_join);
            }
    }

    /*!
     * Waits for a batch of input or its deadline, and then for room in the outputs.
     * Returns the call's input items, or 0 if the stream has ended.
     *
     * \p offered is the scheduler's noutput_items, which tells the user's cap on a call.
     */
    std::size_t await_call(int offered, seconds max_latency)
    {
        // The offer is the free space, capped by the user's max_noutput_items. The space
        // changes while we wait, so only the cap is of use: that is the largest offer.
        d_largest_offer = std::max(d_largest_offer, static_cast<std::size_t>(offered));
        const std::size_t available =
            d_ports.inputs().empty() ? unlimited : await_input(max_latency);
        return available > 0 ? await_room(std::min(available, max_call())) : 0;
    }

    /*!
     * After a call has been computed, before it consumes and produces.
     *
     * The queues' limits follow the measured rate. For an operation that is slow on small
     * calls, that would feed back: short queues, small calls, a low rate. So if the input
     * is backed up while the readers starve, this block is the limit, and asks for more.
     */
    void adapt_min_call()
    {
        const std::size_t efficient = std::min(d_format.efficient_items, d_batch);
        if (d_self.min_call >= efficient || pending().items < 3 * max_call() / 2)
            return;
        for (const output_port& output : d_ports.outputs())
            if (const auto level = level_of(output); level.queued > level.needed)
                return;
        d_self.min_call = std::min(2 * d_self.min_call, efficient);
    }

private:
    static constexpr std::chrono::milliseconds idle_timeout{ 250 }; // As the scheduler's.
    static constexpr std::size_t unlimited = INT_MAX;

    static stream_buffer::level level_of(const output_port& output)
    {
        if (output.managed)
            return output.managed->measure();
        const gr::thread::scoped_lock lock(*output.buffer->mutex());
        const std::size_t capacity = output.buffer->bufsize() - 1;
        return { capacity - output.buffer->space_available(),
                 capacity,
                 0,
                 output.buffer->done() };
    }

    static std::size_t limit_of(gr::buffer& buffer)
    {
        stream_buffer* managed = stream_buffer::of(buffer);
        return managed ? managed->measure().limit : buffer.bufsize();
    }

    struct supply {
        std::size_t items; //!< New items on the emptiest input.
        bool ended;        //!< No more will come there.
        stream_buffer* buffer;
    };

    // Not the scheduler's counts: with those, the end of a stream could be seen without
    // the items that came just before it.
    supply pending() const
    {
        supply emptiest{ unlimited, false, nullptr };
        for (const input_port& input : d_ports.inputs()) {
            const gr::thread::scoped_lock lock(*input.reader->mutex());
            const supply here{ input.reader->items_available() - input.history,
                               input.reader->done(),
                               input.managed };
            if (here.items < emptiest.items ||
                (here.items == emptiest.items && here.ended))
                emptiest = here;
        }
        return emptiest;
    }

    // Half of each queue, so that the neighbours can work on the other half meanwhile.
    std::size_t max_call() const
    {
        std::size_t items =
            d_ports.outputs().empty() ? unlimited : d_format.inputs_for(d_largest_offer);
        for (const input_port& input : d_ports.inputs())
            items = std::min(items, limit_of(*input.reader->buffer()) / 2);
        for (const output_port& output : d_ports.outputs())
            items = std::min(items,
                             d_format.inputs_for(divide_up(limit_of(*output.buffer), 2)));
        return d_format.whole_steps(items);
    }

    // A branch that lags behind can hold the source back before a batch is here.
    bool is_source_stalled(const supply& input) const
    {
        const auto is_full = [](gr::buffer* buffer) {
            stream_buffer* managed = buffer ? stream_buffer::of(*buffer) : nullptr;
            return managed && managed->measure().is_nearly_full();
        };
        return is_full(input.buffer) || std::any_of(d_around.bypass_buffers.begin(),
                                                    d_around.bypass_buffers.end(),
                                                    is_full);
    }

    std::size_t await_input(seconds max_latency)
    {
        std::size_t goal = 0;
        auto deadline = clock::time_point::max();
        for (;;) {
            const supply input = pending();
            const bool keeps_one =
                d_self.lag > 0 && input.items > 0; // For the last call.
            const std::size_t usable = round_down(input.items - keeps_one, d_format.step);
            const auto now = clock::now();
            if (usable > 0 && goal == 0) {
                // The deadline runs from the first pending item. It is shared along a
                // chain, so that the waits of its blocks do not add up.
                goal = d_around.has_small_bypass ? d_format.step
                                                 : std::min(d_batch, max_call());
                deadline = now + std::chrono::duration_cast<clock::duration>(max_latency);
                for (const peer* earlier : d_around.upstream_peers)
                    deadline = std::min(deadline, earlier->deadline.load());
            }
            if (input.ended || (usable > 0 && (usable >= goal || now >= deadline ||
                                               is_source_stalled(input)))) {
                d_self.deadline = deadline;
                d_self.is_last_call = usable == 0;
                return usable == 0 && d_format.takes_tail ? input.items : usable;
            }
            const auto timeout = watch_full_inputs() ? stall_probe::period : idle_timeout;
            if (!wait(true, std::min(deadline, now + timeout)))
                return 0;
        }
    }

    std::size_t await_room(std::size_t items)
    {
        const std::size_t lag = d_self.is_last_call ? d_self.lag : 0;
        const std::size_t smallest =
            d_format.outputs_for(std::min(items, d_format.step) + lag);
        const std::size_t wanted = d_format.outputs_for(items + lag);
        for (bool has_waited = false;; has_waited = true) {
            std::size_t room = wanted;
            for (const output_port& output : d_ports.outputs()) {
                // While the readers are busy, let room gather for a worthwhile call.
                const auto level = level_of(output);
                const std::size_t worthwhile =
                    std::max(smallest, std::min(wanted, level.limit / 4));
                const bool is_held =
                    level.room() < worthwhile && !level.done &&
                    !(has_waited && output.managed && output.managed->relieve_stall());
                if (level.done && level.room() < smallest)
                    return 0;
                room = std::min(room, is_held ? 0 : level.room());
            }
            if (room >= smallest)
                return room == wanted
                           ? items
                           : std::min(items,
                                      d_format.whole_steps(d_format.inputs_for(room)));

            if (!has_waited)
                d_self.min_call = std::max(d_initial_min_call, d_self.min_call / 2);
            watch_full_inputs();
            if (!wait(false, clock::now() + stall_probe::period))
                return 0;
        }
    }

    // A held-back stock writer waits with no timeout, so its readers look for stalls.
    bool watch_full_inputs()
    {
        bool is_any_full = false;
        for (const input_port& input : d_ports.inputs())
            if (input.managed && input.managed->has_stock_writer() &&
                input.managed->measure().is_nearly_full()) {
                input.managed->relieve_stall();
                is_any_full = true;
            }
        return is_any_full;
    }

    // The scheduler's stop() interrupts the wait.
    bool wait(bool for_input, clock::time_point until)
    {
        {
            const auto timeout =
                std::chrono::ceil<std::chrono::microseconds>(until - clock::now());
            gr::thread::scoped_lock lock(d_signals.mutex);
            if (!(for_input ? d_signals.input_changed : d_signals.output_changed))
                (for_input ? d_signals.input_cond : d_signals.output_cond)
                    .timed_wait(lock, boost::posix_time::microseconds(timeout.count()));
        }
        d_signals.clear_changed();
        return d_on_wake();
    }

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
