// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "integers.h"
#include "runtime/radio_tags.h"
#include "runtime/unlock_loss.h"
#include <gnuradio/logger.h>
#include <algorithm>
#include <utility>

namespace gr::gpudsp {

//! Counts, from a radio's time tags, the samples that a stream has lost.
class loss_meter
{
public:
    //! Until a tag gives the time, it counts from the first item.
    explicit loss_meter(double samp_rate)
        : d_samp_rate(samp_rate), d_clock{ samp_rate, 0, runtime::radio_time{}, 0 }
    {
    }

    struct reading {
        std::int64_t lost = 0;
        bool tells_time = false;
        double clock_change = 0; //!< In seconds, if the time cannot be that of a loss.
        double wrong_rate = 0;   //!< An rx_rate that is not this stream's.
    };

    //! Tags must come in order.
    reading note(const tag_t& tag)
    {
        reading result;
        if (pmt::eq(tag.key, runtime::rx().rate)) {
            // Stock blocks that change the rate leave this tag as it was.
            const double rate = runtime::number(tag.value).value_or(d_samp_rate);
            if (std::abs(rate / d_samp_rate - 1) > rate_tolerance) {
                result.wrong_rate = rate;
                return result;
            }
        }
        const auto tagged = runtime::radio_time::from(tag.value);
        result.tells_time = tagged && pmt::eq(tag.key, runtime::rx().time);
        if (result.tells_time && std::exchange(d_has_times, true))
            compare(*tagged - *d_clock.time_at(tag.offset), result);
        d_clock.note(tag);
        return result;
    }

    /*!
     * \p items were dropped from \p offset on, and the next is item 0. It is also \p lead
     * items further ahead of its tags. Returns the whole items lost.
     */
    std::int64_t renumber(std::uint64_t offset, double items, double lead)
    {
        d_clock.time = time_at(offset) + items / d_clock.rate;
        d_clock.offset = 0;
        d_lead += lead;
        return whole_items(items + lead + d_remainder);
    }

    //! The items from \p origin to the one at \p offset. Later losses count from there.
    std::int64_t count_from(const runtime::radio_time& origin, std::uint64_t offset)
    {
        const double items = std::clamp(
            (time_at(offset) - origin) * d_clock.rate + d_lead, -max_lost, max_lost);
        d_remainder = items - std::round(items);
        return std::llround(items);
    }

    //! Whether \p tag gives \p time, to within half an item.
    bool tells(const tag_t& tag, const runtime::radio_time& time) const
    {
        const auto tagged = runtime::radio_time::from(tag.value);
        return tagged && std::abs(*tagged - time) * d_clock.rate < 0.5;
    }

    bool has_times() const { return d_has_times; }
    runtime::radio_time time_at(std::uint64_t offset) const
    {
        return *d_clock.time_at(offset);
    }

private:
    static constexpr double rate_tolerance = 0.01;
    // After a decimator, this tag and the last may each be off by half an item.
    static constexpr double max_early = 1.5;
    // Past this a double no longer counts single samples.
    static constexpr double max_lost = 0x1p50;

    void compare(double seconds_late, reading& result)
    {
        const double late = seconds_late * d_clock.rate + d_remainder;
        if (late < -max_early || late > max_lost)
            result.clock_change = seconds_late;
        else
            result.lost = whole_items(late);
    }

    std::int64_t whole_items(double items)
    {
        const auto whole = std::max<std::int64_t>(std::llround(items), 0);
        d_remainder = items - static_cast<double>(whole);
        return whole;
    }

    double d_samp_rate;
    runtime::stream_clock d_clock;
    bool d_has_times = false;
    double d_lead = 0;
    double d_remainder = 0; //!< Kept, or roundings would add up over many losses.
};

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

    pulse_grid(const shape& frames, double samp_rate, std::int64_t start, gr::logger& log)
        : d_shape(frames),
          d_log(log),
          d_meter(samp_rate),
          d_start(start),
          d_next_start(start)
    {
    }

    //! After unlock(), which also zeroes the offsets.
    void resume(const runtime::unlock_loss& loss)
    {
        for (const auto& [offset, time] : loss.times) {
            tag_t tag;
            tag.offset = d_offset + std::llround(offset);
            tag.key = runtime::rx().time;
            tag.value = time.to_pmt();
            note(tag);
        }
        d_position +=
            d_meter.renumber(std::exchange(d_offset, 0), loss.items, loss.history);
        d_trusted_offset = 0;
        if (loss.is_certain)
            return;
        d_awaits_time = d_awaits_time || d_meter.has_times();
        d_log.warn("unlock() dropped different amounts of streams that are joined, so {}",
                   d_awaits_time ? "frames are lost until an rx_time tag"
                                 : "ranges may shift");
    }

    void move_to(std::int64_t start)
    {
        d_start = start;
        d_next_start = start + round_up(std::max<std::int64_t>(d_position - start, 0),
                                        d_shape.period);
    }

    //! Positions count from \p origin, once a tag has told the time.
    void count_from(const runtime::radio_time& origin)
    {
        d_origin = origin;
        d_awaits_time = d_awaits_time || !d_meter.has_times();
    }

    //! No frame follows until a time tag at least \p items ahead, or one at the origin.
    void await_time(std::size_t items)
    {
        d_awaits_time = true;
        d_trusted_offset = d_offset + items;
    }

    //! Whole frames, the last maybe without its closing gap, or else items to be dropped.
    struct segment {
        std::size_t items;
        std::int64_t frames;
        std::int64_t first_frame;
        loss_meter clock; //!< As it stood at the first item.
    };

    //! Takes a segment from the front of the next \p items, whose \p tags are in order.
    segment take(std::size_t items, const std::vector<tag_t>& tags)
    {
        auto tag = tags.begin();
        for (; tag != tags.end() && tag->offset == d_offset; ++tag)
            note(*tag);

        if (d_origin && !d_awaits_time) {
            d_position =
                d_meter.count_from(*std::exchange(d_origin, std::nullopt), d_offset);
            d_next_start = d_start;
        }
        if (d_origin && d_offset == 0 && !d_meter.has_times())
            d_log.warn("a start time is set, so no frame comes before an rx_time tag");
        if (!d_origin && d_position > d_next_start)
            skip_lost_frames();

        std::int64_t count = unbroken(items, tags), frames = 0;
        if (d_position < d_next_start)
            count = std::min(count, d_next_start - d_position);
        else if (!d_awaits_time)
            frames = (count + d_shape.period - d_shape.samples) / d_shape.frame();
        if (frames > 0)
            count = std::min(count, frames * d_shape.frame());

        const segment taken{
            static_cast<std::size_t>(count), frames, d_next_frame, d_meter
        };
        d_offset += count;
        d_position += count;
        d_next_start += frames * d_shape.frame();
        d_next_frame += frames;
        for (; tag != tags.end() && tag->offset < d_offset; ++tag)
            note(*tag);
        return taken;
    }

    std::uint64_t lost_frames() const { return d_lost_frames; }

private:
    void note(const tag_t& tag)
    {
        const loss_meter::reading reading = d_meter.note(tag);
        d_position += reading.lost;
        d_awaits_time = d_awaits_time && !(reading.tells_time && ends_wait(tag));
        if (reading.clock_change != 0)
            d_log.warn("rx_time jumps by {:.6g} s, which is taken for a clock being set",
                       reading.clock_change);
        if (reading.wrong_rate != 0 && !std::exchange(d_doubts_rate, true))
            d_log.warn("an rx_rate tag of {} is ignored, as samp_rate differs",
                       reading.wrong_rate);
    }

    bool ends_wait(const tag_t& tag) const
    {
        return tag.offset >= d_trusted_offset ||
               (d_origin && d_meter.tells(tag, *d_origin));
    }

    void skip_lost_frames()
    {
        const std::int64_t lost = divide_up(d_position - d_next_start, d_shape.frame());
        d_next_start += lost * d_shape.frame();
        d_next_frame += lost;
        d_lost_frames += lost;
        ++d_losses;
        if (d_losses == next_power_of_two(d_losses)) // Exponential back-off.
            d_log.warn("samples were lost, and with them {} frames so far",
                       d_lost_frames);
    }

    // The items before the next tag that breaks the count of samples.
    std::int64_t unbroken(std::size_t items, const std::vector<tag_t>& tags) const
    {
        loss_meter ahead = d_meter;
        for (const tag_t& tag : tags) {
            if (tag.offset == d_offset)
                continue;
            const loss_meter::reading reading = ahead.note(tag);
            if (reading.lost > 0 ||
                (reading.tells_time && d_awaits_time && ends_wait(tag)))
                return static_cast<std::int64_t>(tag.offset - d_offset);
        }
        return static_cast<std::int64_t>(items);
    }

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
