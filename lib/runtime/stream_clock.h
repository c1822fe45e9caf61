// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/dicts.h"
#include "runtime/radio_tags.h"
#include "runtime/radio_time.h"
#include <gnuradio/tags.h>

namespace gr::gpudsp::runtime {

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
        } else if (pmt::eq(tag.key, rx().rate) && number(tag.value) > 0) {
            time = time_at(tag.offset);
            offset = tag.offset;
            rate = *number(tag.value);
        } else if (pmt::eq(tag.key, rx().freq) && number(tag.value)) {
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
