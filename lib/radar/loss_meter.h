// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/stream_clock.h"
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

    //! The item at \p offset is item 0 from now on.
    void renumber(std::uint64_t offset)
    {
        d_clock.time = d_clock.time_at(offset);
        d_clock.offset = 0;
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
        result.lost = std::max<std::int64_t>(std::llround(late), 0);
        d_remainder = late - static_cast<double>(result.lost);
    }

    double d_samp_rate;
    runtime::stream_clock d_clock;
    bool d_has_times = false;
    double d_remainder = 0; //!< Kept, or roundings would add up over many losses.
};

} // namespace gr::gpudsp
