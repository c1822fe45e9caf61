// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp::runtime {

//! The key of the tag on the first row of a frame.
const pmt::pmt_t& frame_key();

//! Keeps the calls of a block that works on frames aligned with its inputs' `frame` tags.
class frame_cutter
{
public:
    explicit frame_cutter(const stream_format& format) : d_format(format) {}

    //! A stream that is \p resumed has lost rows, so if it has tags, the next is awaited.
    void restart(bool resumed);

    /*!
     * Shortens \p block's next call of \p items to whole frames. If the next items are
     * not part of a whole frame, returns their number, which is less than a frame.
     */
    std::size_t cut(gr::block& block, std::size_t items, gr::logger& log);

    //! The tags that cut() found, in order. Where inputs agree, the first one's is kept.
    const std::vector<tag_t>& tags() const { return d_tags; }

private:
    void collect_tags(gr::block& block, std::uint64_t first, std::size_t items);
    std::size_t align(std::uint64_t first, std::size_t items);

    const stream_format& d_format;
    std::vector<tag_t> d_tags, d_port_tags;
    std::uint64_t d_short_frames = 0;
    bool d_has_tags = false;
    bool d_is_lost = false;
};

} // namespace gr::gpudsp::runtime
