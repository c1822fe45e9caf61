// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>
#include <gnuradio/gpudsp/scene_settings.h>

namespace gr::gpudsp {

/*!
 * \brief A source that stands in for a radar's radio.
 *
 * It gives the echoes of a repeating chirp from moving targets, with noise, clutter,
 * UHD's tags and, on request, overflows. It runs unpaced, unless a throttle follows.
 */
class GPUDSP_API radar_scene : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<radar_scene>;

    static sptr make(const scene_settings& settings, const std::string& device = "auto");

    virtual void set_targets(const std::vector<scene_target>& targets) = 0;
    //! Drops \p samples after those generated so far, like a radio's overflow.
    virtual void overflow(std::int64_t samples) = 0;
};

} // namespace gr::gpudsp
