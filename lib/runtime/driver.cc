// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/driver.h"
#include "arguments.h"
#include "device/exit_gate.h"
#include "runtime/dicts.h"
#include "runtime/radio_tags.h"
#include <gnuradio/prefs.h>
#include <boost/thread/thread.hpp>
#include <cmath>
#include <locale>
#include <sstream>
#include <thread>

namespace gr::gpudsp::runtime {
namespace {

const pmt::pmt_t& error_port()
{
    static const pmt::pmt_t name = pmt::intern("error");
    return name;
}

constexpr double longest_latency = 3600;
const char* const latency_rule = "be from 0 to 3600 seconds";

bool is_latency(double seconds) { return seconds >= 0 && seconds <= longest_latency; }

// Not prefs::get_double(), which takes a misspelt value for the default.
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

//! The nearest output position, halves rounded up, as GNU Radio has it. In frames it is
//! rounded down, so that a tag stays in its own.
std::uint64_t rescale(std::uint64_t offset, const stream_format& format)
{
    const std::uint64_t up = format.interpolation, down = format.decimation;
    const std::uint64_t half = format.is_frames ? 0 : down;
    return offset / down * up + (2 * (offset % down) * up + half) / (2 * down);
}

void rescale_rate(gr::tag_t& tag, const stream_format& format)
{
    if (format.interpolation != format.decimation && pmt::eq(tag.key, rx().rate) &&
        number(tag.value))
        tag.value = pmt::from_double(*number(tag.value) *
                                     static_cast<double>(format.interpolation) /
                                     static_cast<double>(format.decimation));
}

} // namespace

driver::driver(gr::block& block,
               block_operation& op,
               dev::device& device,
               stream_format format)
    : d_block(block),
      d_operation(op),
      d_device(device),
      d_format(std::move(format)),
      d_logger(block.name()),
      d_max_latency(preferred_latency()),
      d_pipeline(device, d_format)
{
    block.message_port_register_out(error_port());
    block.set_history(static_cast<unsigned>(d_format.history) + 1);
    block.set_relative_rate(d_format.interpolation, d_format.decimation);
    d_relative_rate = block.relative_rate();
    block.set_tag_propagation_policy(gr::block::TPP_CUSTOM);
}

std::string driver::error() const
{
    const std::lock_guard lock(d_report_mutex);
    return d_error;
}

block_stats driver::stats() const
{
    const std::lock_guard lock(d_report_mutex);
    return d_stats;
}

void driver::set_max_latency(double seconds)
{
    require(is_latency(seconds), "max_latency", seconds, latency_rule);
    d_max_latency = seconds;
}

void driver::set_expected_rate(double items_per_second)
{
    require(std::isfinite(items_per_second) && items_per_second >= 0,
            "expected_rate",
            items_per_second,
            "be a finite number of items a second, or 0 for top speed");
    d_expected_rate = items_per_second;
}

// An exception from start() or work() would hang the flowgraph's wait(). The scheduler's
// boost::thread_interrupted is no std::exception, and passes.
template <class Action>
void driver::guarded(Action action)
{
    try {
        action();
    } catch (const std::exception& fault) {
        fail(fault.what());
    }
}

void driver::fail(const std::string& cause)
{
    release();
    {
        const std::lock_guard lock(d_report_mutex);
        d_error = cause;
    }
    d_logger.error("{} stops: {}", d_block.alias(), cause);
    d_block.message_port_pub(error_port(), pmt::intern(cause));
}

void driver::check_topology(int inputs, int outputs)
{
    if (d_format.any_inputs &&
        d_format.inputs.size() != static_cast<std::size_t>(inputs)) {
        stream_format connected = d_format;
        connected.inputs.resize(inputs, d_format.inputs.front());
        d_pipeline.reshape(connected);
        d_format = connected;
    }
    d_batch =
        d_sizer.before_allocation(d_block,
                                  outputs,
                                  d_format,
                                  { d_device.is_host(), d_expected_rate, d_max_latency });
}

// A script can call start() and stop() too, while the scheduler's thread computes.
bool driver::is_intruder() const
{
    const std::thread::id scheduler = d_thread;
    return scheduler != std::thread::id() && scheduler != std::this_thread::get_id();
}

void driver::start()
{
    if (is_intruder())
        return;
    {
        const std::lock_guard lock(d_report_mutex);
        d_error.clear();
    }
    d_sizer.after_allocation(d_block);
    using library = dev::exit_gate::library;
    dev::exit_gate::guard(d_device.code() == dev::backend::cuda ? library::cuda
                                                                : library::gnuradio);
    d_slow_watch.restart();
    d_dropped = 0;
    guarded([this] {
        if (!d_block.detail())
            throw std::logic_error("start() is for the flowgraph to call");
        d_device.activate();
        d_session.emplace(d_block, d_device, d_format, d_batch, d_sizer);
        d_pipeline.prepare(d_session->locate());
        d_operation.restart(std::exchange(d_last_detail, d_block.detail()).lock() ==
                            d_block.detail());
    });
}

void driver::stop()
{
    if (is_intruder())
        return;
    if (d_session)
        guarded([this] { d_operation.end_stream(); });
    release();
    d_thread = std::thread::id();
}

void driver::release()
{
    d_pipeline.abandon();
    d_session.reset();
}

void driver::forecast(int noutput_items, gr_vector_int& required)
{
    d_thread = std::this_thread::get_id();
    const auto meanwhile = [this] {
        d_operation.handle_messages();
        return true;
    };
    const std::size_t items =
        d_session
            ? d_session->await_call(noutput_items, seconds(d_max_latency), meanwhile)
            : 0;
    std::fill(required.begin(), required.end(), 0);
    if (items > 0) {
        const std::size_t input = d_session->scarcest_input();
        required[input] = static_cast<int>(items + d_session->history(input));
    }
}

// The scheduler asks no source for a forecast, so this wait is within work(), where an
// interruption would leave the buffer marked as in use. It is put off until after.
bool driver::await_room(int noutput_items)
{
    const boost::this_thread::disable_interruption put_off;
    d_session->await_call(noutput_items, seconds::zero(), [this] {
        d_operation.handle_messages();
        return !boost::this_thread::interruption_requested();
    });
    return !boost::this_thread::interruption_requested();
}

driver::progress driver::work(int noutput_items)
{
    d_thread = std::this_thread::get_id();
    if (d_session && d_format.inputs.empty() && !await_room(noutput_items))
        return { 0, 0 };
    if (dev::exit_gate::is_closed())
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    const dev::exit_gate passing;
    if (dev::exit_gate::is_closed())
        return { 0, 0 };

    progress result{ 0, gr::block::WORK_DONE };
    if (d_session && d_session->call_size() > 0)
        guarded([&] { result = compute(); });
    return result;
}

driver::progress driver::compute()
{
    if (d_block.relative_rate() != d_relative_rate)
        throw std::logic_error(
            "the decimation and the interpolation are fixed when a block is made");

    const std::size_t items = d_operation.begin_call(d_session->call_size());
    if (items == 0)
        return { 0, gr::block::WORK_DONE };
    if (d_operation.drops(items)) {
        d_dropped += items;
        return { static_cast<int>(items), 0 };
    }

    const std::size_t produced =
        d_pipeline.run(d_operation, d_session->locate(), items, d_session->history());
    d_session->publish(d_pipeline, produced);
    d_pipeline.finish();
    forward_tags(items);
    d_operation.end_call();
    if (d_format.notices_end && items == d_session->call_size() &&
        d_session->call_ends_stream())
        d_operation.end_stream();

    if (d_expected_rate == 0 && d_session->proves_slow(d_slow_watch))
        d_logger.warn("{} has an input buffer that holds over a second of this stream, "
                      "which delays changes upstream and the end of the run; call "
                      "set_expected_rate() before starting (Sample Rate in GRC)",
                      d_block.alias());

    const std::lock_guard lock(d_report_mutex);
    d_stats = { d_stats.calls + 1,
                d_pipeline.bytes_uploaded(),
                d_pipeline.bytes_downloaded() };
    return { static_cast<int>(items), static_cast<int>(produced) };
}

void driver::forward_tags(std::size_t consumed)
{
    if (d_block.tag_propagation_policy() != gr::block::TPP_CUSTOM)
        return; // The user has chosen one of the scheduler's policies.

    const auto detail = d_block.detail();
    for (int in = 0; in < detail->ninputs(); ++in) {
        const std::uint64_t first = detail->nitems_read(in);
        detail->get_tags_in_range(
            d_tags, in, first, first + consumed, d_block.unique_id());
        for (gr::tag_t& tag : d_tags) {
            tag.offset = rescale(tag.offset - d_dropped, d_format);
            rescale_rate(tag, d_format);
            for (int out = 0; out < detail->noutputs(); ++out) {
                if (!d_operation.passes(tag, in, out))
                    continue;
                gr::tag_t copy = tag;
                // A resampler's nearest output may have left with the call before.
                copy.offset = std::max(copy.offset, detail->nitems_written(out));
                d_operation.translate(copy, out);
                detail->add_item_tag(out, copy);
            }
        }
    }
}

} // namespace gr::gpudsp::runtime
