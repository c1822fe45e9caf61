// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "radar/loss_meter.h"
#include "runtime/unlock_loss.h"
#include <gnuradio/logger.h>

namespace gr::gpudsp {

/*!
 * Where frames begin in a stream that may lose samples. Independent of the scheduler.
 *
 * An offset counts the items received, as a tag's does. A position counts the radio's
 * samples, the lost ones too.
 */
class pulse_grid
{
public:
    struct shape {
        std::int64_t samples, period, pulses;
        std::int64_t frame() const { return period * pulses; }
    };

    pulse_grid(const shape& frames,
               double samp_rate,
               std::int64_t start,
               gr::logger& log);

    //! After unlock(), which also zeroes the offsets.
    void resume(const runtime::unlock_loss& loss);
    void move_to(std::int64_t start);
    //! Positions count from \p origin, once a tag has told the time.
    void count_from(const runtime::radio_time& origin);
    //! No frame follows until a time tag at least \p items ahead, or one at the origin.
    void await_time(std::size_t items);

    //! Whole frames, the last maybe without its closing gap, or else items to be dropped.
    struct segment {
        std::size_t items;
        std::int64_t frames;
        std::int64_t first_frame;
        loss_meter clock; //!< As it stood at the first item.
    };

    //! Takes a segment from the front of the next \p items, whose \p tags are in order.
    segment take(std::size_t items, const std::vector<tag_t>& tags);

    std::uint64_t lost_frames() const { return d_lost_frames; }

private:
    void note(const tag_t& tag);
    bool ends_wait(const tag_t& tag) const;
    void skip_lost_frames();
    std::int64_t unbroken(std::size_t items, const std::vector<tag_t>& tags) const;

    const shape d_shape;
    gr::logger& d_log;
    loss_meter d_meter;
    bool d_doubts_rate = false;
    bool d_awaits_time = false;
    std::uint64_t d_trusted_offset = 0; //!< An earlier tag does not end that wait.
    std::optional<runtime::radio_time> d_origin; //!< Until positions count from it.
    std::int64_t d_start;
    std::uint64_t d_offset = 0;
    std::int64_t d_position = 0;
    std::int64_t d_next_start; //!< The position of the next frame.
    std::int64_t d_next_frame = 0;
    std::uint64_t d_lost_frames = 0;
    std::uint64_t d_losses = 0;
};

} // namespace gr::gpudsp
