// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "runtime/radio_tags.h"
#include <gnuradio/gpudsp/scene_settings.h>
#include <gnuradio/logger.h>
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

    //! Empties the queue of rx_freq tags, and returns it to be filled with a call's.
    std::vector<tag_t>& new_tags()
    {
        d_next = 0;
        return d_tags;
    }

    //! Follows the queued tags before offset \p end.
    void follow_until(std::uint64_t end, logger& log)
    {
        for (; d_next < d_tags.size() && d_tags[d_next].offset < end; ++d_next)
            if (const auto hertz = runtime::number(d_tags[d_next].value); hertz > 0)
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
    std::vector<tag_t> d_tags;
    std::size_t d_next = 0;
};

} // namespace gr::gpudsp
