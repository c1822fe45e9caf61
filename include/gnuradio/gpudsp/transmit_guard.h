// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/api.h>

namespace gr::gpudsp {

/*!
 * \brief Drops the samples that a radar received while its transmitter was late.
 *
 * Connect the USRP Sink's `async_msgs` to the port of that name. A gap is marked with an
 * rx_time tag, as an overflow is, so pulse_framer drops and counts the damaged frames.
 * The 50 ms on each side of a retune are dropped too.
 */
class GPUDSP_API transmit_guard : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<transmit_guard>;

    //! Samples are held for \p hold seconds, as the sink's messages lag by up to 0.1 s.
    static sptr make(int item_size, double samp_rate, double hold = 0.25);
};

} // namespace gr::gpudsp
