// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/radio_tags.h"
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
        if (late < -max_early || late > max_lost) {
            result.clock_change = seconds_late;
            return;
        }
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

} // namespace gr::gpudsp
