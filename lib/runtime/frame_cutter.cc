// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/frame_cutter.h"
#include "integers.h"
#include <algorithm>

namespace gr::gpudsp::runtime {

const pmt::pmt_t& frame_cutter::key()
{
    static const pmt::pmt_t name = pmt::intern("frame");
    return name;
}

std::size_t frame_cutter::cut(std::uint64_t first,
                              std::size_t items,
                              const std::vector<gr::tag_t>& tags,
                              gr::logger& log)
{
    items = align(first, items, tags);
    if (items >= d_rows)
        return items;
    // Ever more rarely, since a wrong `rows` cuts every frame short.
    ++d_short_frames;
    if (d_short_frames == next_power_of_two(d_short_frames))
        log.warn("a frame has only {} of {} rows, and {} ({} so far)",
                 items,
                 d_rows,
                 d_fate,
                 d_short_frames);
    return items;
}

std::size_t frame_cutter::align(std::uint64_t first,
                                std::size_t items,
                                const std::vector<gr::tag_t>& tags)
{
    d_has_tags = d_has_tags || !tags.empty();
    if (d_is_lost && d_rows > 1) {
        const std::size_t stray = tags.empty() ? items : tags.front().offset - first;
        if (stray > 0)
            return std::min(stray, d_rows - 1);
    }
    d_is_lost = false;

    for (const gr::tag_t& tag : tags) {
        const std::size_t rows_before = tag.offset - first;
        if (rows_before % d_rows != 0)
            return rows_before < d_rows ? rows_before : round_down(rows_before, d_rows);
    }
    return items;
}

} // namespace gr::gpudsp::runtime
