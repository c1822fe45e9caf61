// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "integers.h"
#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp::runtime {

//! The key of the tag on the first row of a frame.
inline const pmt::pmt_t& frame_key()
{
    static const pmt::pmt_t name = pmt::intern("frame");
    return name;
}

//! Keeps the calls of a block that works on frames aligned with its inputs' `frame` tags.
class frame_cutter
{
public:
    explicit frame_cutter(const stream_format& format) : d_format(format) {}

    //! A stream that is \p resumed has lost rows, so if it has tags, the next is awaited.
    void restart(bool resumed)
    {
        d_has_tags = d_is_lost = resumed && d_has_tags;
        d_short_frames = 0;
    }

    /*!
     * Shortens \p block's next call of \p items to whole frames. If the next items are
     * not part of a whole frame, returns their number, which is less than a frame.
     */
    std::size_t cut(gr::block& block, std::size_t items, gr::logger& log)
    {
        collect_tags(block, items);
        items = align(block.nitems_read(0), items);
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

    //! The tags that cut() found, in order. Where inputs agree, the first one's is kept.
    const std::vector<tag_t>& tags() const { return d_tags; }

private:
    void collect_tags(gr::block& block, std::size_t items)
    {
        const auto detail = block.detail();
        const std::uint64_t first = block.nitems_read(0), end = first + items;
        const auto precedes = tag_t::offset_compare;
        d_tags.clear();
        for (int port = 0; port < detail->ninputs(); ++port) {
            detail->get_tags_in_range(
                d_port_tags, port, first, end, frame_key(), block.unique_id());
            const auto earlier = static_cast<std::ptrdiff_t>(d_tags.size());
            for (const tag_t& tag : d_port_tags)
                if (!std::binary_search(
                        d_tags.begin(), d_tags.begin() + earlier, tag, precedes))
                    d_tags.push_back(tag);
            std::inplace_merge(
                d_tags.begin(), d_tags.begin() + earlier, d_tags.end(), precedes);
        }
    }

    std::size_t align(std::uint64_t first, std::size_t items)
    {
        const std::size_t rows = d_format.step;
        d_has_tags = d_has_tags || !d_tags.empty();
        const std::size_t stray = d_tags.empty() ? items : d_tags.front().offset - first;
        if (d_is_lost && rows > 1 && stray > 0)
            return std::min(stray, rows - 1);
        d_is_lost = false;

        for (const tag_t& tag : d_tags)
            if (const std::size_t before = tag.offset - first; before % rows != 0)
                return before < rows ? before : round_down(before, rows);
        return items;
    }

    const stream_format& d_format;
    std::vector<tag_t> d_tags, d_port_tags;
    std::uint64_t d_short_frames = 0;
    bool d_has_tags = false;
    bool d_is_lost = false;
};

} // namespace gr::gpudsp::runtime
