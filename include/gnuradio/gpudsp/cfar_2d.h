// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/cfar_block.h>

namespace gr::gpudsp {

/*!
 * \brief A constant-false-alarm-rate detector on frames of powers.
 *
 * An item is one row of `cols` floats, and `rows` items are a frame. There is no delay.
 * A `frame` tag restarts the count of rows. A frame cut short, by that tag or by the end
 * of the stream, comes out as zeros.
 */
class GPUDSP_API cfar_2d : public cfar_block
{
public:
    using cfar_block::cfar_block;
    using sptr = std::shared_ptr<cfar_2d>;

    /*!
     * With several \p channels, input 1 takes a
     * range-Doppler block's output 1, and a message gains `channel_values`: each listed
     * cell's complex value in each channel.
     */
    static sptr make(const cfar_2d_settings& settings,
                     const std::string& device = "auto",
                     int channels = 1);

    //! Max detections per frame's message; 4096 by default. Peaks are the last to be left
    //! out, and then with a warning. `count` counts all.
    virtual void set_max_detections(int count) = 0;
    virtual int max_detections() const = 0;
};

} // namespace gr::gpudsp
