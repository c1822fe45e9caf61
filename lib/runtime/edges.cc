// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/edges.h"
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/prefs.h>
#include <unistd.h>
#include <algorithm>
#include <limits>
#include <numeric>

namespace gr::gpudsp::runtime {
namespace {

// The floor of a window that only our own blocks read, where the window then grows from.
constexpr std::size_t min_peer_bytes = 4096;

constexpr route in_place{ true, false, false };

} // namespace

std::size_t stock_buffer_items(std::size_t item_size)
{
    const long half = prefs::singleton()->get_long("DEFAULT", "buffer_size", 32768);
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t items = 2 * static_cast<std::size_t>(half) / item_size;
    return round_up(std::max<std::size_t>(items, 2), page / std::gcd(page, item_size));
}

input_edge::input_edge(gr::buffer_reader_sptr reader, dev::device& device)
    : d_reader(std::move(reader)),
      d_route(in_place),
      d_history(static_cast<std::size_t>(d_reader->items_available())),
      d_grown_for_stock_writer(!is_written_by_peer(*d_reader->buffer()) &&
                               capacity() >
                                   2 * stock_buffer_items(d_reader->get_sizeof_item()))
{
    if (device.is_host())
        return;
    d_ring = ring::of(d_reader->buffer());
    if (is_written_on(*d_reader->buffer(), device))
        d_ring->make_twin(device);
    else
        d_route = { false, true, d_ring->pin(device) };
}

input_edge::supply input_edge::pending() const
{
    const gr::thread::scoped_lock lock(*d_reader->mutex());
    return { static_cast<std::size_t>(d_reader->items_available()) - d_history,
             d_reader->done() };
}

std::size_t input_edge::capacity() const
{
    return static_cast<std::size_t>(d_reader->max_possible_items_available()) - d_history;
}

std::optional<std::size_t> input_edge::items_before_tag(std::size_t tags) const
{
    const auto buffer = d_reader->buffer();
    const gr::thread::scoped_lock lock(*buffer->mutex());
    const std::uint64_t first = d_reader->nitems_read();
    auto tag = buffer->get_tags_lower_bound(first);
    for (; tag != buffer->get_tags_end(); ++tag)
        if (tags-- == 0)
            return tag->first - first;
    return {};
}

port<const char> input_edge::locate() const
{
    const char* host = static_cast<const char*>(d_reader->read_pointer()) +
                       d_history * d_reader->get_sizeof_item();
    if (!d_ring)
        return { d_route, host, nullptr };
    return { d_route, d_route.on_device ? d_ring->in_twin(host) : nullptr, host };
}

output_edge::output_edge(gr::buffer_sptr buffer, dev::device& device)
    : d_buffer(std::move(buffer)),
      d_readers(readers_of(*d_buffer, device)),
      d_route(in_place)
{
    if (device.is_host())
        return;
    d_ring = ring::of(d_buffer);
    d_route = { d_readers.on_device,
                d_readers.on_host,
                d_readers.on_host && d_ring->pin(device) };
    if (d_route.on_device)
        d_ring->make_twin(device);
}

void output_edge::open_window(std::size_t minimum, std::size_t maximum, bool feeds_join)
{
    // A stock reader may count on a stock buffer in ways that it does not declare, and so
    // may a join, whose other inputs can lag by that much.
    const std::size_t item_size = d_buffer->get_sizeof_item();
    const std::size_t usual = d_readers.only_peers && !feeds_join
                                  ? min_peer_bytes / item_size
                                  : stock_buffer_items(item_size);
    const std::size_t needed = std::max(minimum, 2 * largest_need(*d_buffer));
    d_window.emplace(std::max(usual, needed),
                     maximum > 0 ? std::min(capacity(), std::max(maximum, needed))
                                 : capacity(),
                     clock::now());
}

output_edge::backlog output_edge::queued() const
{
    const gr::thread::scoped_lock lock(*d_buffer->mutex());
    std::uint64_t read = d_buffer->nitems_written();
    for (std::size_t r = 0; r < d_buffer->nreaders(); ++r)
        read = std::min(read, d_buffer->reader(r)->nitems_read());

    backlog result{ read,
                    capacity() - static_cast<std::size_t>(d_buffer->space_available()),
                    0,
                    d_buffer->done() };
    for (const peer* relay : d_readers.relays)
        result.delivered = std::min(result.delivered, relay->delivered.load());
    if (minds_tags())
        for (auto tag = d_buffer->get_tags_lower_bound(read);
             tag != d_buffer->get_tags_end() && result.tags < output_window::max_tags;
             ++tag)
            ++result.tags;
    return result;
}

std::size_t output_edge::capacity() const { return d_buffer->bufsize() - 1; }

port<char> output_edge::locate() const
{
    char* host = static_cast<char*>(d_buffer->write_pointer());
    if (!d_ring)
        return { d_route, host, nullptr };
    return { d_route, d_route.on_device ? d_ring->in_twin(host) : nullptr, host };
}

void output_edge::publish(pipeline& pipeline,
                          const port<char>& where,
                          std::size_t items) const
{
    if (d_ring && d_route.on_device)
        d_ring->mirror(
            pipeline.last_stream(), where.device, items * d_buffer->get_sizeof_item());
}

} // namespace gr::gpudsp::runtime
