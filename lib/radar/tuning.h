// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "radar/light.h"
#include "runtime/dicts.h"
#include "runtime/radio_tags.h"
#include <gnuradio/logger.h>
#include <gnuradio/tags.h>
#include <atomic>
#include <utility>

namespace gr::gpudsp {

//! A radar's carrier frequency, which a setter and the radio's retunes change.
class tuning
{
public:
    explicit tuning(double hertz) { set(hertz); }

    void set(double hertz) { d_hertz = require_positive("center_freq", hertz); }
    double hertz() const { return d_hertz; }
    double wavelength() const { return speed_of_light / d_hertz; }

    //! Follows the rx_freq tags among \p tags that lie in [first, end).
    void follow(const std::vector<tag_t>& tags,
                std::uint64_t first,
                std::uint64_t end,
                logger& log)
    {
        const auto precedes = [](const tag_t& tag, std::uint64_t offset) {
            return tag.offset < offset;
        };
        for (auto tag = std::lower_bound(tags.begin(), tags.end(), first, precedes);
             tag != tags.end() && tag->offset < end;
             ++tag)
            if (const auto hertz = runtime::number(tag->value);
                hertz > 0 && pmt::eq(tag->key, runtime::rx().freq))
                follow(*hertz, log);
    }

private:
    // A retune counts only if the radio was at center_freq: a converter may follow it.
    void follow(double radio, logger& log)
    {
        const bool is_retuned = std::exchange(d_radio, radio).value_or(radio) != radio;
        if (is_retuned && d_follows)
            d_hertz = radio;
        d_follows = std::abs(radio / d_hertz - 1) <= 1e-3;
        if (is_retuned && !d_follows)
            log.warn("the radio is now at {} Hz, but velocities are for {} Hz until "
                     "set_center_freq()",
                     radio,
                     hertz());
    }

    std::atomic<double> d_hertz{ 0 };
    std::optional<double> d_radio;
    bool d_follows = false;
};

} // namespace gr::gpudsp
