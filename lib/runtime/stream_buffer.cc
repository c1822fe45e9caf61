// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/stream_buffer.h"
#include "integers.h"
#include "runtime/dicts.h"
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/prefs.h>
#include <unistd.h>
#include <climits>
#include <cstring>
#include <numeric>

namespace gr::gpudsp::runtime {
namespace {

// The shortest queue between two device_blocks, so that a chain adds little delay.
constexpr std::size_t min_peer_queue_bytes = 4096;

// Some stock blocks, such as symbol_sync, go through every queued tag on each call.
constexpr std::size_t max_queued_tags = 128;

std::size_t stock_size(std::size_t item_size)
{
    const long half = prefs::singleton()->get_long("DEFAULT", "buffer_size", 32768);
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t items = 2 * static_cast<std::size_t>(half) / item_size;
    return round_up(std::max<std::size_t>(items, 2), page / std::gcd(page, item_size));
}

/*
 * A device_block's reader always has an item of history. The scheduler ends a sink
 * without calling it once its input is done and empty, and ours must see the end.
 */
std::size_t history_of(const peer& reader)
{
    return std::max<std::size_t>(reader.op.format().history, 1);
}

//! The input items that \p reader needs at once, as GNU Radio reckons for a stock block.
std::size_t need_of(gr::block& reader, const peer* ours)
{
    if (ours)
        return ours->min_call + history_of(*ours);
    const double items = reader.output_multiple() / reader.relative_rate();
    return static_cast<std::size_t>(std::ceil(items)) + reader.history();
}

} // namespace

//! Passes on what a block's forecast() asks for when that is not there, as a long packet.
class stream_buffer::reporting_reader final : public gr::buffer_reader
{
public:
    reporting_reader(const std::shared_ptr<stream_buffer>& buffer,
                     const block_sptr& block,
                     unsigned history)
        : gr::buffer_reader(
              buffer, buffer->index_sub(buffer->d_write_index, history), block)
    {
        buffer->d_readers.push_back(this);
    }

    bool input_blkd_cb_ready(int items_required) const override
    {
        of(*d_buffer)->note_demand(items_required);
        return false;
    }
};

stream_buffer::stream_buffer(gr::buffer_sptr storage)
    : gr::buffer(gr::buffer_mapping_type::double_mapped,
                 static_cast<int>(storage->bufsize()),
                 storage->get_sizeof_item(),
                 storage->get_downstream_lcm_nitems(),
                 storage->get_max_reader_output_multiple(),
                 storage->link()),
      d_storage(std::move(storage)),
      d_on_device(const_cast<char*>(d_storage->base()),
                  d_storage->bufsize() * d_sizeof_item),
      d_has_stock_writer(!peer::of(*link())),
      d_stock_size(stock_size(d_sizeof_item)),
      d_meter({}, 0)
{
    d_base = const_cast<char*>(d_storage->base());
    d_bufsize = d_storage->bufsize();
}

stream_buffer* stream_buffer::of(gr::buffer& buffer)
{
    return dynamic_cast<stream_buffer*>(&buffer);
}

void stream_buffer::install(gr::block& block)
{
    // Blocks start in parallel, and the first on each buffer does the work for all. The
    // mutex cannot cover a stock block's start(), but those leave their buffers alone.
    static auto* const mutex = new std::mutex;
    const std::lock_guard lock(*mutex);
    const auto detail = block.detail();
    for (int port = 0; port < detail->ninputs(); ++port)
        install_one(detail->input(port)->buffer());
    for (int port = 0; port < detail->noutputs(); ++port)
        install_one(detail->output(port));
}

void stream_buffer::install_one(const gr::buffer_sptr& buffer)
{
    if (!of(*buffer) && !dynamic_cast<gr::buffer_double_mapped*>(buffer.get()))
        return;
    const block_sptr writer = buffer->link();
    std::vector<std::pair<block_sptr, int>> readers;
    std::size_t wanted = 0;
    for (std::size_t r = 0; r < buffer->nreaders(); ++r) {
        const block_sptr block = buffer->reader(r)->link();
        int port = 0;
        while (block->detail()->input(port).get() != buffer->reader(r))
            ++port;
        readers.emplace_back(block, port);
        if (const peer* ours = peer::of(*block))
            wanted = std::max(wanted, ours->input_buffer_items);
    }
    int output = 0;
    while (writer->detail()->output(output) != buffer)
        ++output;

    // Within a quarter is near enough, as GNU Radio computes sizes in its own way.
    const bool is_too_small = 4 * std::size_t{ buffer->bufsize() } < 3 * wanted;
    auto result = std::dynamic_pointer_cast<stream_buffer>(buffer);
    if (!result || is_too_small) {
        result.reset(new stream_buffer(
            is_too_small
                ? gr::buffer_double_mapped::make_buffer(
                      static_cast<int>(wanted), buffer->get_sizeof_item(), 1, 1, writer)
                : buffer));
        writer->detail()->set_output(output, result);
        const gr::thread::scoped_lock lock(*buffer->mutex());
        std::for_each(buffer->get_tags_begin(), buffer->get_tags_end(), [&](auto& entry) {
            result->add_item_tag(
                entry.second); // The writer's start() may have added some.
        });
    }
    result->begin_run(std::max(writer->min_output_buffer(output), 0L));

    // unlock() drops each reader's history, and for ours this restores it as zeros.
    for (const auto& [block, port] : readers) {
        const auto old = block->detail()->input(port);
        const peer* ours = peer::of(*block);
        const int history =
            ours ? static_cast<int>(history_of(*ours)) : old->items_available();
        if (result != buffer)
            result->d_replaced_readers.push_back(old);
        else if (old->items_available() == history &&
                 dynamic_cast<reporting_reader*>(old.get()))
            continue;
        const std::size_t size = result->d_sizeof_item;
        std::memset(
            result->d_base + (result->d_bufsize - history) * size, 0, history * size);
        const auto reader = std::make_shared<reporting_reader>(result, block, history);
        reader->declare_sample_delay(old->sample_delay());
        block->detail()->set_input(port, reader);
    }
}

// After unlock(), the readers and their rate may be quite different.
void stream_buffer::begin_run(std::size_t user_minimum)
{
    d_probe.reset();
    d_meter = { d_has_stock_writer ? input_queue_time : output_queue_time, d_bufsize };
    d_meter_started = false;
    d_user_minimum = user_minimum;
    d_demand = 0;
}

stream_buffer::level stream_buffer::measure()
{
    const gr::thread::scoped_lock lock(d_mutex);
    return measure_locked();
}

stream_buffer::level stream_buffer::measure_locked()
{
    level result{ 0, 0, d_demand, d_done };
    std::uint64_t items_read = d_abs_write_offset;
    bool has_stock_reader = false;
    for (gr::buffer_reader* reader : d_readers) {
        const block_sptr block = reader->link();
        const peer* ours = peer::of(*block);
        has_stock_reader = has_stock_reader || !ours;
        result.queued = std::max<std::size_t>(result.queued, reader->items_available());
        result.needed = std::max(result.needed, need_of(*block, ours));
        items_read = std::min(items_read, reader->nitems_read());
    }
    if (items_read != d_last_min_items_read)
        prune_tags(std::exchange(d_last_min_items_read, items_read));

    result.limit =
        std::max(flow_limit(items_read, has_stock_reader), min_limit(result.needed));
    result.limit = std::min<std::size_t>(result.limit, d_bufsize - 1);
    return result;
}

//! The limit that the rate of the items and of their tags calls for.
std::size_t stream_buffer::flow_limit(std::uint64_t items_read, bool has_stock_reader)
{
    const auto now = clock::now();
    if (d_abs_write_offset > 0 && !std::exchange(d_meter_started, true))
        d_meter.assume(known_rate(), now);
    std::uint64_t items = d_meter.update(items_read, now);
    if (has_stock_reader && d_item_tags.size() > max_queued_tags) {
        const std::uint64_t first = std::prev(d_item_tags.end(), max_queued_tags)->first;
        items = std::min(items, d_abs_write_offset - std::min(d_abs_write_offset, first));
    }

    // A stock block may count on a stock buffer in ways that it does not declare, and so
    // may a join, whose other inputs can lag by that much.
    const bool needs_stock_size = d_has_stock_writer || has_stock_reader || d_feeds_join;
    items = std::max(
        items, needs_stock_size ? d_stock_size : min_peer_queue_bytes / d_sizeof_item);
    return d_user_maximum > 0 ? std::min(items, d_user_maximum) : items;
}

/*
 * A radio cannot wait for the limit to grow, so its rate applies from its first packet.
 * A writer that fills its first call is not paced, and would just fill the longer queue.
 */
double stream_buffer::known_rate()
{
    if (!d_has_stock_writer || d_abs_write_offset >= d_stock_size / 2)
        return 0;
    for (auto tag = get_tags_begin(); tag != get_tags_upper_bound(0); ++tag)
        if (pmt::eq(tag->second.key, d_rate_key) && has_valid_rate_tags(*this))
            return std::max(number(tag->second.value).value_or(0), 0.0);
    return d_expected_rate;
}

//! Two calls of the writer or of any reader, which is how GNU Radio sizes a buffer.
std::size_t stream_buffer::min_limit(std::size_t needed_by_readers)
{
    const block_sptr writer = link();
    const peer* ours = d_has_stock_writer ? nullptr : peer::of(*writer);
    const std::size_t written_at_once =
        ours ? ours->op.format().outputs_for(ours->min_call)
             : std::max(writer->output_multiple(), writer->min_noutput_items());
    return std::max({ 2 * needed_by_readers, 2 * written_at_once, d_user_minimum });
}

int stream_buffer::space_available()
{
    if (!d_has_stock_writer) {
        // Never 0, or the scheduler would wait with no timeout, and stalls go unnoticed.
        int queued = 0;
        for (const gr::buffer_reader* reader : d_readers)
            queued = std::max(queued, reader->items_available());
        return std::max(static_cast<int>(d_bufsize) - 1 - queued, 1);
    }

    // As in a stock buffer, a call fills half at most. A decimator's forecast multiplies
    // the space by its decimation, and that must fit in an int.
    const level now = measure_locked();
    const block_sptr writer = link();
    const double per_call = std::min(std::ceil(static_cast<double>(now.limit) / 2),
                                     INT_MAX / 2.0 * writer->relative_rate());
    return static_cast<int>(
        std::min(static_cast<double>(now.room()),
                 std::max<double>(per_call, writer->output_multiple())));
}

bool stream_buffer::relieve_stall()
{
    if (!d_probe.finds_stall(clock::now()))
        return false;
    note_demand(measure().limit); // Which doubles the limit.
    return true;
}

void stream_buffer::note_demand(std::size_t items)
{
    {
        const gr::thread::scoped_lock lock(d_mutex);
        if (items <= d_demand)
            return;
        d_demand = items;
    }
    link()->detail()->d_tpb.notify_msg();
}

void stream_buffer::expect_rate(double items_per_second)
{
    const gr::thread::scoped_lock lock(d_mutex);
    d_expected_rate = std::max(d_expected_rate, items_per_second);
}

void stream_buffer::set_writer_limits(std::size_t cap, bool feeds_join)
{
    const gr::thread::scoped_lock lock(d_mutex);
    d_user_maximum = cap;
    d_feeds_join = feeds_join;
}

unsigned stream_buffer::index_add(unsigned a, unsigned b)
{
    return a + b >= d_bufsize ? a + b - d_bufsize : a + b;
}

unsigned stream_buffer::index_sub(unsigned a, unsigned b)
{
    return a >= b ? a - b : a + d_bufsize - b;
}

} // namespace gr::gpudsp::runtime
