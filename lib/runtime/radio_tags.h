// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The tags that a radio puts on its stream.

#include "runtime/dicts.h"
#include <gnuradio/tags.h>

namespace gr::gpudsp::runtime {

struct radio_keys {
    pmt::pmt_t time = pmt::intern("rx_time");
    pmt::pmt_t rate = pmt::intern("rx_rate");
    pmt::pmt_t freq = pmt::intern("rx_freq");
};

inline const radio_keys& rx()
{
    static const radio_keys keys;
    return keys;
}

//! The number in \p tag, if it has that \p key.
inline std::optional<double> number_in(const tag_t& tag, const pmt::pmt_t& key)
{
    return pmt::eq(tag.key, key) ? number(tag.value) : std::nullopt;
}

//! If \p tag is an rx_rate, has it follow a change of rate by \p up / \p down.
inline void scale_rate(tag_t& tag, double up, double down)
{
    if (const auto rate = number_in(tag, rx().rate); rate && up != down)
        tag.value = pmt::from_double(*rate * up / down);
}

//! A time as UHD's rx_time tag has it. One double would lose the nanoseconds.
struct radio_time {
    std::uint64_t whole = 0;
    double fraction = 0;

    //! Nothing if \p value has another form.
    static std::optional<radio_time> from(const pmt::pmt_t& value)
    {
        if (!pmt::is_tuple(value) || pmt::length(value) != 2)
            return {};
        const pmt::pmt_t whole = pmt::tuple_ref(value, 0),
                         fraction = pmt::tuple_ref(value, 1);
        const bool is_count =
            pmt::is_uint64(whole) || (pmt::is_integer(whole) && pmt::to_long(whole) >= 0);
        if (!is_count || !pmt::is_real(fraction) ||
            !std::isfinite(pmt::to_double(fraction)))
            return {};
        return radio_time{ pmt::to_uint64(whole), pmt::to_double(fraction) };
    }

    pmt::pmt_t to_pmt() const
    {
        return pmt::make_tuple(pmt::from_uint64(whole), pmt::from_double(fraction));
    }

    //! The fraction is negative only for a time before zero.
    radio_time operator+(double seconds) const
    {
        const double carry =
            std::max(std::floor(fraction + seconds), -static_cast<double>(whole));
        return { whole + static_cast<std::int64_t>(carry), fraction + seconds - carry };
    }

    double operator-(const radio_time& other) const
    {
        return static_cast<double>(static_cast<std::int64_t>(whole - other.whole)) +
               (fraction - other.fraction);
    }
};

//! What a radio's tags have said about a stream so far.
struct stream_clock {
    double rate = 0; //!< Items a second; 0 if unknown.
    double center_freq = 0;
    std::optional<radio_time> time; //!< Of the item at `offset`.
    std::uint64_t offset = 0;

    //! Tags must come in order. Returns whether this is one of the radio's.
    bool note(const gr::tag_t& tag)
    {
        if (pmt::eq(tag.key, rx().time) && radio_time::from(tag.value)) {
            time = radio_time::from(tag.value);
            offset = tag.offset;
        } else if (number_in(tag, rx().rate) > 0) {
            time = time_at(tag.offset);
            offset = tag.offset;
            rate = *number(tag.value);
        } else if (number_in(tag, rx().freq)) {
            center_freq = *number(tag.value);
        } else {
            return false;
        }
        return true;
    }

    std::optional<radio_time> time_at(std::uint64_t position) const
    {
        if (!time || (position != offset && rate == 0))
            return {};
        const auto items =
            static_cast<double>(static_cast<std::int64_t>(position - offset));
        return *time + (items == 0 ? 0 : items / rate);
    }
};

} // namespace gr::gpudsp::runtime
