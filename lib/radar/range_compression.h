// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/sidelobes.h"
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/range_doppler.h>

namespace gr::gpudsp {

//! Turns the samples of each row into ranges, so that a unit echo on a bin gives 1.
class range_compression
{
public:
    virtual ~range_compression() = default;

    //! The length of a row in memory: its samples, and the zeros that must follow them.
    virtual int pitch() const = 0;
    //! For each column, what its power is to be multiplied by. Any further columns hold
    //! nothing, and repeat the last of these, since zeros would lower a detector's
    //! threshold.
    virtual std::vector<float> column_gains() const = 0;
    virtual axis_response response() const = 0;
    virtual void
    run(const gr_complex* in, gr_complex* out, std::size_t rows, dev::stream& stream) = 0;
};

std::unique_ptr<range_compression>
make_matched_filter(dev::device& device,
                    const range_doppler_settings& settings,
                    std::vector<gr_complex> reference);

std::unique_ptr<range_compression>
make_beat_spectrum(dev::device& device, const range_doppler_settings& settings);

} // namespace gr::gpudsp
