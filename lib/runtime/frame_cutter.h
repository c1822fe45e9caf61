// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/logger.h>
#include <gnuradio/tags.h>
#include <vector>

namespace gr::gpudsp::runtime {

//! Keeps the calls of a block that works on frames in step with the stream's `frame`
//! tags.
class frame_cutter
{
public:
    //! \p fate is what the warning says becomes of a frame that is cut short.
    frame_cutter(std::size_t rows, const char* fate) : d_rows(rows), d_fate(fate) {}

    static const pmt::pmt_t& key();

    //! A stream that \p resumes has lost rows, so if it carried tags, the next is
    //! awaited.
    void restart(bool resumes)
    {
        d_is_lost = resumes && d_has_tags;
        d_has_tags = d_is_lost;
        d_short_frames = 0;
    }

    /*!
     * Shortens a call of \p items, from position \p first, to whole frames, or to fewer
     * items than a frame if those belong to no whole one. \p tags are the call's frame
     * tags.
     */
    std::size_t cut(std::uint64_t first,
                    std::size_t items,
                    const std::vector<gr::tag_t>& tags,
                    gr::logger& log);

private:
    std::size_t
    align(std::uint64_t first, std::size_t items, const std::vector<gr::tag_t>& tags);

    const std::size_t d_rows;
    const char* const d_fate;
    std::uint64_t d_short_frames = 0;
    bool d_has_tags = false;
    bool d_is_lost = false;
};

} // namespace gr::gpudsp::runtime
