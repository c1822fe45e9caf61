// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The keys of the tags that a radio puts on its stream.

#include <pmt/pmt.h>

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

} // namespace gr::gpudsp::runtime
