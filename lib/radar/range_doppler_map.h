// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "radar/doppler_transform.h"
#include "radar/range_compression.h"
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp {

//! Frames of pulses to maps of power: MTI, ranges, a transpose, Doppler, and back.
class range_doppler_map final : public operation
{
public:
    //! Throws std::invalid_argument for the first value that breaks a rule.
    static void validate(const range_doppler_settings& settings);
    static stream_format format_of(const range_doppler_settings& settings);

    range_doppler_map(dev::device& device,
                      const range_doppler_settings& settings,
                      std::unique_ptr<range_compression> ranges);

    sidelobe_model sidelobes() const;

    void enqueue(const chunk& chunk) override;

private:
    //! Enqueues all but the last step, which it returns.
    detection_map_job
    transform(const gr_complex* in, float* out, int frames, dev::stream& stream);

    const int d_samples, d_pulses, d_channels;
    const std::unique_ptr<range_compression> d_ranges;
    const doppler_transform d_doppler;
    const dev::array<gr_complex> d_sums;
};

} // namespace gr::gpudsp
