// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/cfar_settings.h>
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief The interface common to both CFAR blocks.
 *
 * Input is linear power. Output 0 is the value at a detection and 0 elsewhere, and
 * output 1 is the threshold. Both are optional, as is the message port `detections`.
 * The setters work while running.
 */
class GPUDSP_API cfar_block : public device_block
{
public:
    using device_block::device_block;

    //! The factor of a full window.
    virtual double factor() const = 0;
    //! Fixes the factor; 0 returns to the one solved for pfa().
    void set_factor(double factor) { set_threshold(pfa(), factor); }

    virtual double pfa() const = 0;
    //! Solves the factor for \p pfa, in place of any fixed one.
    void set_pfa(double pfa) { set_threshold(pfa, 0); }

    //! Both at once, with the constructor's meaning: a positive \p factor wins.
    virtual void set_threshold(double pfa, double factor) = 0;
};

} // namespace gr::gpudsp
