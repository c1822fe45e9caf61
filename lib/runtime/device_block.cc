// SPDX-License-Identifier: GPL-3.0-or-later

// The scheduler's calls. No exception may get past them: one from start() or work() would
// hang the flowgraph's wait(), and one from stop() would abort the process.

#include "arguments.h"
#include "device/exit_gate.h"
#include "runtime/call_planner.h"
#include "runtime/frame_cutter.h"
#include "runtime/handover.h"
#include "runtime/radio_tags.h"
#include <gnuradio/block_detail.h>
#include <gnuradio/gpudsp/device_block.h>
#include <gnuradio/prefs.h>
#include <boost/thread/thread.hpp>
#include <locale>
#include <sstream>
#include <thread>
#include <tuple>

namespace gr::gpudsp {
namespace {

using namespace runtime;

const char* const latency_rule = "be from 0 to 3600 seconds";

bool is_latency(double seconds) { return seconds >= 0 && seconds <= 3600; }

// Not prefs::get_double(), which silently takes a misspelt value for the default.
double preferred_latency()
{
    const std::string text =
        prefs::singleton()->get_string("gpudsp", "max_latency", "0.01");
    std::istringstream reader(text);
    reader.imbue(std::locale::classic());
    double seconds = 0;
    require(reader >> seconds && (reader >> std::ws).eof() && is_latency(seconds),
            "the preference [gpudsp] max_latency",
            '"' + text + '"',
            latency_rule);
    return seconds;
}

io_signature::sptr
signature_of(const std::vector<std::size_t>& ports, bool are_optional, bool repeat)
{
    const auto count = static_cast<int>(ports.size());
    std::vector<int> sizes(ports.begin(), ports.end());
    if (std::adjacent_find(sizes.begin(), sizes.end(), std::not_equal_to()) ==
        sizes.end())
        sizes.resize(1); // The last size stands for all further ports.
    return io_signature::makev(
        are_optional ? 0 : count, repeat ? io_signature::IO_INFINITE : count, sizes);
}

/*
 * Moves a tag to the nearest output item, with halves rounded up, as GNU Radio does. With
 * frames it rounds down, so that a tag stays in its own frame.
 */
void rescale(tag_t& tag, const stream_format& format)
{
    const std::uint64_t up = format.interpolation, down = format.decimation;
    const std::uint64_t half = format.frames == framing::none ? down : 0;
    tag.offset =
        tag.offset / down * up + (2 * (tag.offset % down) * up + half) / (2 * down);
    scale_rate(tag, up, down);
}

//! Stands in for a block's operation on a frame that is cut short.
struct zero_fill final : operation {
    explicit zero_fill(const operation& real) : operation(real) {}

    void enqueue(const chunk& chunk) override
    {
        for (std::size_t port = 0; port < format().outputs.size(); ++port)
            if (chunk.out[port])
                chunk.stream.zero(chunk.out[port],
                                  output_size(chunk.items) * format().outputs[port]);
    }
};

} // namespace

struct device_block::impl {
    explicit impl(device_block& owner)
        : block(owner),
          self{ owner },
          next_history(owner.format().history),
          next_step(owner.format().step),
          frames(owner.format()),
          transfers(owner.compute_device(), owner.format())
    {
    }

    template <class Action>
    void guarded(Action action);
    void begin_run();
    void end_run();
    bool is_foreign_thread() const;
    bool follow_ratio();
    void plan_call(int noutput_items);
    int compute();
    void forward_tags(std::size_t items);

    device_block& block;
    peer self;
    std::atomic<std::size_t> next_history, next_step;
    std::atomic<double> max_latency{ preferred_latency() };
    std::atomic<double> expected_rate{ 0 };
    buffer_sizer sizer;
    frame_cutter frames;
    pipeline transfers;
    const pmt::pmt_t error_port = pmt::intern("error");

    // One run, from start() to stop(). `ports` is empty outside it, and after a fault.
    std::optional<block_ports> ports;
    std::optional<call_planner> planner;
    std::atomic<std::thread::id> thread{};       //!< The scheduler's.
    std::weak_ptr<gr::block_detail> last_detail; //!< Only unlock() reuses a detail.
    std::uint64_t items_before_unlock = 0, items_consumed = 0, items_discarded = 0;

    // One call.
    std::size_t call_size = 0;
    bool discards_call = false;
    std::vector<tag_t> tags;

    setting<std::string> error;
    setting<block_stats> stats;
};

runtime::peer* runtime::peer::of(gr::block& block)
{
    const auto* ours = dynamic_cast<device_block*>(&block);
    return ours ? &ours->d_impl->self : nullptr;
}

device_block::device_block(const std::string& name,
                           const stream_format& format,
                           const std::string& device)
    : gr::block(name,
                signature_of(format.inputs, false, format.any_inputs),
                signature_of(format.outputs, format.optional_outputs, false)),
      operation(dev::select(device), format),
      d_impl(std::make_unique<impl>(*this))
{
    message_port_register_out(d_impl->error_port);
    set_history(static_cast<unsigned>(format.history) + 1);
    set_relative_rate(format.interpolation, format.decimation);
    set_tag_propagation_policy(TPP_CUSTOM);
}

device_block::~device_block() = default;

std::string device_block::error() const { return d_impl->error.get(); }

block_stats device_block::stats() const { return d_impl->stats.get(); }

void device_block::set_max_latency(double seconds)
{
    require(is_latency(seconds), "max_latency", seconds, latency_rule);
    d_impl->max_latency = seconds;
}

void device_block::set_expected_rate(double items_per_second)
{
    require(std::isfinite(items_per_second) && items_per_second >= 0,
            "expected_rate",
            items_per_second,
            "be a finite number of items per second, or 0 if unknown");
    d_impl->expected_rate = items_per_second;
}

double device_block::max_latency() const { return d_impl->max_latency; }
double device_block::expected_rate() const { return d_impl->expected_rate; }

void device_block::set_history_and_step(std::size_t history, std::size_t step)
{
    set_history(static_cast<unsigned>(history) + 1);
    d_impl->next_history = history;
    d_impl->next_step = step;
}

void device_block::discard_call() { d_impl->discards_call = true; }
const std::vector<tag_t>& device_block::frame_tags() const
{
    return d_impl->frames.tags();
}
std::uint64_t device_block::items_before_unlock() const
{
    return d_impl->items_before_unlock;
}

bool device_block::check_topology(int ninputs, int noutputs)
{
    if (detail() && d_impl->self.before_restart)
        d_impl->self.before_restart();
    stream_format next = d_format;
    next.history = d_impl->next_history;
    next.step = d_impl->next_step;
    if (next.any_inputs)
        next.inputs.resize(ninputs, d_format.inputs.front());
    if (std::tie(next.inputs, next.history, next.step) !=
        std::tie(d_format.inputs, d_format.history, d_format.step)) {
        d_impl->transfers.reshape(next);
        d_format = next;
    }
    d_impl->follow_ratio();
    d_impl->sizer.before_allocation(
        *this, noutputs, { compute_device().is_host(), expected_rate(), max_latency() });
    return true;
}

bool device_block::start()
{
    if (!d_impl->is_foreign_thread())
        d_impl->guarded([this] { d_impl->begin_run(); });
    return true;
}

bool device_block::stop()
{
    if (!d_impl->is_foreign_thread()) {
        d_impl->guarded([this] { d_impl->end_run(); });
        d_impl->thread = std::thread::id();
    }
    return true;
}

// The block waits here and not in work(), where GNU Radio counts its buffers as in use.
// An interruption there, as by lock(), would leave them so, and later hang their writers.
void device_block::forecast(int noutput_items, gr_vector_int& ninput_items_required)
{
    d_impl->plan_call(noutput_items);
    boost::this_thread::interruption_point();
    std::fill(ninput_items_required.begin(), ninput_items_required.end(), 0);
}

int device_block::general_work(int noutput_items,
                               gr_vector_int& /*ninput_items*/,
                               gr_vector_const_void_star& /*input_items*/,
                               gr_vector_void_star& /*output_items*/)
{
    if (format().inputs.empty()) {
        // A source gets no forecast(), so it waits here with interruption postponed.
        const boost::this_thread::disable_interruption postponed;
        d_impl->plan_call(noutput_items);
        if (boost::this_thread::interruption_requested())
            return 0;
    }

    if (dev::exit_gate::is_closed())
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const dev::exit_gate passing;
    if (dev::exit_gate::is_closed())
        return 0;

    runtime::thread_block = this;
    int produced = WORK_DONE;
    d_impl->guarded([&] { produced = d_impl->compute(); });
    return produced;
}

// The scheduler's boost::thread_interrupted is not a std::exception, and passes through.
template <class Action>
void device_block::impl::guarded(Action action)
{
    try {
        action();
    } catch (const std::exception& fault) {
        transfers.abandon();
        planner.reset();
        ports.reset();
        error.set(fault.what());
        block.d_logger->error("{} stops: {}", block.alias(), fault.what());
        block.message_port_pub(error_port, pmt::intern(fault.what()));
    }
}

// A script can call start() and stop() too, while the scheduler's thread is computing.
bool device_block::impl::is_foreign_thread() const
{
    const std::thread::id scheduler = thread;
    return scheduler != std::thread::id() && scheduler != std::this_thread::get_id();
}

void device_block::impl::begin_run()
{
    error.set("");
    sizer.after_allocation(block);
    dev::device& device = block.compute_device();
    using library = dev::exit_gate::library;
    dev::exit_gate::guard(device.code() == dev::backend::cuda ? library::cuda
                                                              : library::gnuradio);
    if (!block.detail())
        throw std::logic_error("start() is for the flowgraph to call");

    device.activate();
    ports.emplace(block, block);
    for (const input_port& input : ports->inputs())
        if (input.managed)
            input.managed->expect_rate(expected_rate);
    transfers.prepare(ports->routes());

    const bool resumed =
        std::exchange(last_detail, block.detail()).lock() == block.detail();
    items_before_unlock = resumed ? items_before_unlock + items_consumed : 0;
    items_consumed = items_discarded = 0;
    frames.restart(resumed);
    block.begin_stream(resumed);
}

void device_block::impl::end_run()
{
    if (ports)
        block.end_stream();
    planner.reset();
    ports.reset();
}

//! Returns whether the ratio has changed.
bool device_block::impl::follow_ratio()
{
    const auto ratio = self.take_ratio ? self.take_ratio() : std::nullopt;
    if (!ratio)
        return false;
    stream_format& format = block.d_format;
    {
        gr::thread::scoped_lock lock; // The output's buffer reads the ratio too.
        if (ports)
            lock = gr::thread::scoped_lock(*ports->outputs().front().buffer->mutex());
        std::tie(format.interpolation, format.decimation) = *ratio;
    }
    block.set_relative_rate(format.interpolation, format.decimation);
    transfers.set_ratio(format.interpolation, format.decimation);
    if (ports) {
        ports->require_room(format);
        transfers.prepare(ports->routes());
    }
    return true;
}

void device_block::impl::plan_call(int noutput_items)
{
    thread = std::this_thread::get_id();
    call_size = 0;
    if (!ports)
        return;
    if (!planner)
        planner.emplace(block, *ports, sizer, [this] {
            // The scheduler would handle messages while the block waits, so we must.
            for (const auto& [port, queue] : block.msg_queue)
                if (block.has_msg_handler(port))
                    while (const pmt::pmt_t message = block.delete_head_nowait(port))
                        block.dispatch_msg(port, message);
            return !boost::this_thread::interruption_requested();
        });
    call_size = planner->await_call(noutput_items, seconds(max_latency));
    guarded([&] {
        if (follow_ratio() && call_size > 0)
            call_size = planner->await_call(noutput_items, seconds(0));
    });
    if (!ports)
        call_size = 0;
}

int device_block::impl::compute()
{
    const stream_format& format = block.format();
    const bool has_frames = format.frames != framing::none;
    std::size_t items = call_size;
    discards_call = false;
    if (items > 0 && has_frames)
        items = frames.cut(block, items, *block.d_logger);
    if (items > 0)
        items = block.begin_call(items);
    if (items == 0) {
        end_run();
        return WORK_DONE;
    }

    const bool is_short_frame = has_frames && items < format.step;
    std::size_t produced = 0;
    if (discards_call || (is_short_frame && format.frames == framing::drop_short)) {
        items_discarded += items;
    } else {
        std::optional<zero_fill> zeros;
        operation& op =
            is_short_frame ? zeros.emplace(block) : static_cast<operation&>(block);
        produced = transfers.run(op, ports->locate(), items, ports->history());
        ports->mirror(transfers, produced);
        transfers.finish();
        items = self.repeats_call ? 0 : items;
        forward_tags(items);
        block.end_call();
        planner->adapt_min_call();
        stats.set({ stats.get().calls + 1,
                    transfers.bytes_uploaded(),
                    transfers.bytes_downloaded() });
    }
    items_consumed += items;
    block.consume_each(static_cast<int>(items));
    return static_cast<int>(produced);
}

void device_block::impl::forward_tags(std::size_t items)
{
    if (block.tag_propagation_policy() != TPP_CUSTOM)
        return; // The user has chosen one of the scheduler's policies.

    const auto forward = [this](tag_t tag, int input) {
        tag.offset -= items_discarded;
        rescale(tag, block.format());
        for (int output = 0; output < static_cast<int>(ports->outputs().size());
             ++output) {
            tag_t copy = tag;
            // A resampler's nearest output may have left with the previous call.
            copy.offset = std::max(copy.offset, block.nitems_written(output));
            if (block.forward_tag(copy, input, output))
                block.add_item_tag(output, copy);
        }
    };

    // With frames, the inputs' frame tags are merged, and count as the first input's.
    const bool has_frames = block.format().frames != framing::none;
    for (int input = 0; input < static_cast<int>(ports->inputs().size()); ++input) {
        block.get_tags_in_window(tags, input, 0, items);
        for (const tag_t& tag : tags)
            if (!has_frames || !pmt::eq(tag.key, frame_key()))
                forward(tag, input);
    }
    for (const tag_t& tag : frames.tags())
        if (tag.offset < block.nitems_read(0) + items)
            forward(tag, 0);
}

} // namespace gr::gpudsp
