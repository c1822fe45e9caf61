// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/frame_cutter.h"
#include "integers.h"
#include <gnuradio/block_detail.h>

namespace gr::gpudsp::runtime {

const pmt::pmt_t& frame_key()
{
    static const pmt::pmt_t name = pmt::intern("frame");
    return name;
}

void frame_cutter::restart(bool resumed)
{
    d_has_tags = d_is_lost = resumed && d_has_tags;
    d_short_frames = 0;
}

std::size_t frame_cutter::cut(gr::block& block, std::size_t items, gr::logger& log)
{
    const std::uint64_t first = block.nitems_read(0);
    collect_tags(block, first, items);
    items = align(first, items);
    if (items >= d_format.step)
        return items;

    // Warn less and less often, since a wrong number of rows cuts every frame short.
    ++d_short_frames;
    if (d_short_frames == next_power_of_two(d_short_frames))
        log.warn("a frame has only {} of {} rows, and {} ({} so far)",
                 items,
                 d_format.step,
                 d_format.frames == framing::zero_short ? "comes out as zeros"
                                                        : "is dropped",
                 d_short_frames);
    return items;
}

void frame_cutter::collect_tags(gr::block& block, std::uint64_t first, std::size_t items)
{
    const auto detail = block.detail();
    d_tags.clear();
    for (int port = 0; port < detail->ninputs(); ++port) {
        detail->get_tags_in_range(
            d_port_tags, port, first, first + items, frame_key(), block.unique_id());
        const auto earlier = static_cast<std::ptrdiff_t>(d_tags.size());
        for (const tag_t& tag : d_port_tags)
            if (!std::binary_search(
                    d_tags.begin(), d_tags.begin() + earlier, tag, tag_t::offset_compare))
                d_tags.push_back(tag);
        std::inplace_merge(d_tags.begin(),
                           d_tags.begin() + earlier,
                           d_tags.end(),
                           tag_t::offset_compare);
    }
}

std::size_t frame_cutter::align(std::uint64_t first, std::size_t items)
{
    const std::size_t rows = d_format.step;
    d_has_tags = d_has_tags || !d_tags.empty();
    if (d_is_lost && rows > 1) {
        const std::size_t stray = d_tags.empty() ? items : d_tags.front().offset - first;
        if (stray > 0)
            return std::min(stray, rows - 1);
    }
    d_is_lost = false;

    for (const tag_t& tag : d_tags) {
        const std::size_t rows_before = tag.offset - first;
        if (rows_before % rows != 0)
            return rows_before < rows ? rows_before : round_down(rows_before, rows);
    }
    return items;
}

} // namespace gr::gpudsp::runtime
