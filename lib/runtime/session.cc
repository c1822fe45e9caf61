// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/session.h"
#include "arguments.h"
#include <algorithm>
#include <limits>

namespace gr::gpudsp::runtime {
namespace {

constexpr unsigned idle_poll_ms = 250; // The scheduler's own default.
constexpr std::size_t unlimited = std::numeric_limits<int>::max();

// A join behind a source of ours usually waits for its other, slower input. Widening then
// would queue minutes of samples, so it takes a far longer standstill.
int probe_patience(const stream_format& format, const surroundings& around)
{
    return format.inputs.empty() && around.has_bypass
               ? std::chrono::seconds(2) / starvation_probe::period
               : 1;
}

void require_capacity(const char* side, std::size_t capacity, std::size_t needed)
{
    if (capacity < needed)
        throw std::runtime_error(fmt::format(
            "an {} buffer holds {} items, but the block needs {} at once; buffers do not "
            "grow under lock(), so stop and start the flowgraph instead",
            side,
            capacity,
            needed));
}

} // namespace

session::session(gr::block& block,
                 dev::device& device,
                 const stream_format& format,
                 std::size_t batch,
                 const buffer_sizer& sizer)
    : d_block(block),
      d_peer(dynamic_cast<peer&>(block)),
      d_detail(block.detail()),
      d_format(format),
      d_sizer(sizer),
      d_surroundings(survey(block)),
      d_probe(d_surroundings.downstream, probe_patience(format, d_surroundings)),
      d_batch(batch)
{
    for (int i = 0; i < d_detail->ninputs(); ++i) {
        const auto reader = d_detail->input(i);
        const input_edge& edge = d_inputs.emplace_back(reader, device);
        require_capacity("input", edge.capacity(), format.step);
        // A block added under lock() gets whatever buffer is there.
        d_batch = std::min(d_batch, (edge.capacity() + 1) / 2);

        // A reader that unlock() made has forgotten the delay of its tags.
        const gr::thread::scoped_lock lock(*reader->mutex());
        reader->declare_sample_delay(block.sample_delay(i));
    }
    for (int i = 0; i < d_detail->noutputs(); ++i) {
        const output_edge& edge = d_outputs.emplace_back(d_detail->output(i), device);
        require_capacity("output", edge.capacity(), format.outputs_for(format.step));
    }
    d_peer.delivered = 0;
    d_ports.in.resize(d_inputs.size());
    d_ports.out.resize(d_outputs.size());
}

// The scheduler's own counts were taken a moment ago. They will not do: with them, the
// end of a stream could be seen without the items that came just before it.
input_edge::supply session::find_scarcest()
{
    input_edge::supply scarcest{ unlimited, false };
    for (std::size_t i = 0; i < d_inputs.size(); ++i) {
        const auto supply = d_inputs[i].pending();
        if (supply.items < scarcest.items ||
            (supply.items == scarcest.items && supply.ended)) {
            scarcest = supply;
            d_scarcest_input = i;
        }
    }
    return scarcest;
}

std::size_t session::usable(const input_edge::supply& input) const
{
    if (d_format.notices_end && !input.ended)
        return round_down(input.items - std::min(input.items, d_format.step),
                          d_format.step);
    const bool is_tail =
        input.ended && d_format.takes_tail && input.items < d_format.step;
    return is_tail ? input.items : round_down(input.items, d_format.step);
}

std::size_t session::batch() const
{
    // A block of ours upstream has done the waiting already. A bypass has a small buffer,
    // which would stall the source long before a batch had gathered here.
    if (d_surroundings.follows_peer || d_surroundings.has_bypass || d_inputs.empty())
        return d_format.step;
    const std::size_t maximum =
        d_outputs.empty() ? unlimited : d_format.inputs_for(d_largest_offer);
    return std::max(round_down(std::min(d_batch, maximum), d_format.step), d_format.step);
}

std::size_t session::await_call(int offered_outputs,
                                seconds max_latency,
                                const std::function<bool()>& meanwhile)
{
    // The offer is the free space, capped by the user's max_noutput_items. The space
    // changes while we wait below, so only the cap is of use: the largest offer seen.
    d_call_size = 0;
    d_largest_offer =
        std::max(d_largest_offer, static_cast<std::size_t>(offered_outputs));

    const auto input = find_scarcest();
    const std::size_t available = usable(input);
    const std::size_t held_back = d_format.notices_end ? d_format.step : 0;
    d_input_ended = input.ended;
    if (available == 0) {
        d_block.set_blkd_input_timer_value(idle_poll_ms);
        return d_format.step + held_back;
    }

    if (!input.ended && available < batch()) {
        const auto left = d_deadline.time_left(clock::now(), max_latency);
        d_block.set_blkd_input_timer_value(static_cast<unsigned>(left.count()));
        if (left.count() > 0)
            return batch() + held_back;
    }

    // The wait is here and not in work(), where GNU Radio counts a buffer as in use: an
    // interruption there, as by lock(), would leave it so and hang its writer later on.
    const std::size_t minimum = std::min(available, d_format.step);
    const std::size_t maximum = std::max(
        round_down(d_format.inputs_for(d_largest_offer), d_format.step), minimum);
    const std::size_t wanted = std::min(available, maximum);
    d_probe.reset();
    while (const auto room = output_room(wanted)) {
        const std::size_t fits = d_format.inputs_for(*room);
        if (fits >= minimum) {
            d_call_size = fits >= wanted ? wanted : round_down(fits, d_format.step);
            break;
        }
        await_readers();
        if (!meanwhile())
            break;
    }
    d_takes_all = d_call_size == available;
    return 0; // We have counted for ourselves, so the scheduler need not.
}

void session::open_windows()
{
    for (std::size_t i = 0; i < d_outputs.size(); ++i) {
        const auto asked =
            static_cast<std::size_t>(std::max(d_block.min_output_buffer(i), 0L));
        d_outputs[i].open_window(std::max(2 * d_format.outputs_for(d_format.step), asked),
                                 d_sizer.user_cap(i),
                                 d_surroundings.feeds_join);
    }
    d_windows_open = true;
}

// The output items that fit in every window, or nothing if a full one will never empty.
std::optional<std::size_t> session::output_room(std::size_t items)
{
    if (!d_windows_open)
        open_windows();

    const auto now = clock::now();
    const std::size_t wanted = d_format.outputs_for(items);
    const std::size_t minimum = std::min(wanted, d_format.outputs_for(d_format.step));
    std::size_t room = wanted;
    std::uint64_t delivered = d_outputs.empty() ? 0 : d_block.nitems_written(0);
    for (output_edge& edge : d_outputs) {
        const auto backlog = edge.queued();
        std::size_t tag_room = unlimited;
        if (edge.minds_tags())
            for (const input_edge& input : d_inputs)
                if (const auto untagged =
                        input.items_before_tag(output_window::max_tags - backlog.tags))
                    tag_room = std::min(tag_room, d_format.outputs_for(*untagged));

        const std::size_t here = edge.window().room(
            { backlog.delivered, backlog.items, wanted, tag_room }, now);
        if (here < minimum && backlog.ended)
            return {};
        room = std::min(room, here);
        delivered = std::min(delivered, backlog.delivered);
    }
    d_peer.delivered = d_format.inputs_for(delivered);
    return room;
}

void session::await_readers()
{
    if (d_probe.finds_starvation(clock::now())) {
        for (output_edge& edge : d_outputs)
            edge.window().widen(edge.queued().items);
        d_probe.reset();
    }

    gr::tpb_detail& signals = d_detail->d_tpb;
    gr::thread::scoped_lock lock(signals.mutex);
    if (!signals.output_changed) // stop() interrupts the wait.
        signals.output_cond.timed_wait(
            lock, boost::posix_time::milliseconds(starvation_probe::period.count()));
    signals.output_changed = false;
}

std::size_t session::history() const
{
    std::size_t common = d_inputs.empty() ? 0 : unlimited;
    for (const input_edge& edge : d_inputs)
        common = std::min(common, edge.history());
    return common;
}

const ports& session::locate()
{
    for (std::size_t i = 0; i < d_inputs.size(); ++i)
        d_ports.in[i] = d_inputs[i].locate();
    for (std::size_t i = 0; i < d_outputs.size(); ++i)
        d_ports.out[i] = d_outputs[i].locate();
    return d_ports;
}

void session::publish(pipeline& pipeline, std::size_t produced)
{
    for (std::size_t i = 0; i < d_outputs.size(); ++i)
        d_outputs[i].publish(pipeline, d_ports.out[i], produced);
    if (d_takes_all)
        d_deadline.clear();
}

bool session::proves_slow(slow_buffer_watch& watch)
{
    for (const input_edge& edge : d_inputs) // All run at one rate.
        if (edge.is_grown_for_stock_writer())
            return watch.proves_slow(
                d_block.nitems_read(0), edge.capacity(), clock::now());
    return false;
}

} // namespace gr::gpudsp::runtime
