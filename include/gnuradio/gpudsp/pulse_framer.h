// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Cuts a complex stream into frames of rows, one row for each pulse.
 *
 * Each frame's first row gets a `frame` tag with its number and its `rx_time`. When an
 * rx_time tag shows that samples were lost, the damaged frames are dropped, and their
 * numbers skipped, so that ranges never shift.
 */
class GPUDSP_API pulse_framer : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<pulse_framer>;

    /*!
     * A row is \p samples long, and one begins each \p period samples (0 for \p samples),
     * from sample \p start of the stream. An rx_rate tag refines \p samp_rate. Each of
     * the \p channels has an input and an output, and all get the tags of input 0.
     */
    static sptr make(int samples,
                     int pulses,
                     double samp_rate,
                     int period = 0,
                     std::int64_t start = 0,
                     const std::string& device = "auto",
                     int channels = 1);

    //! The next frame begins with the first pulse of the new grid.
    virtual void set_start(std::int64_t start) = 0;
    /*!
     * Counts `start` from this time of the radio's clock, and not from the first sample.
     * Like a USRP's start time, it holds for one start. The `start_time` port takes one
     * too, in the form of an rx_time tag.
     */
    virtual void set_start_time(std::int64_t seconds, double fraction = 0) = 0;
    //! Frames dropped because of lost samples in this run.
    virtual std::uint64_t lost_frames() const = 0;
};

} // namespace gr::gpudsp
