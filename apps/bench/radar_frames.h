// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/cfar_2d.h>
#include <gnuradio/gpudsp/cfar_settings.h>
#include <gnuradio/gpudsp/chirp.h>
#include <gnuradio/gpudsp/clutter_canceller.h>
#include <gnuradio/gpudsp/cross_ambiguity.h>
#include <gnuradio/gpudsp/pulse_framer.h>
#include <gnuradio/gpudsp/range_doppler.h>
#include <gnuradio/gpudsp/scene_settings.h>

//! The pulse radar that is timed: a B210's rate, and the commands' detector.
namespace gr::gpudsp::bench::radar {

constexpr int pulses = 512, samples = 4096, chirp_samples = 256;
constexpr std::size_t cells = std::size_t{ pulses } * samples;
constexpr double samp_rate = 56e6, bandwidth = 45e6, center_freq = 5.8e9;

inline const range_doppler_settings map{ samples, pulses, samp_rate, center_freq };
inline const cfar_2d_settings detector{ pulses,
                                        samples,
                                        { 8, 3, cfar_edge::wrap },
                                        { 16, 4, cfar_edge::shrink },
                                        cfar_window::box,
                                        { cfar_method::median } };

inline std::vector<gr_complex> pulse()
{
    return chirp(chirp_samples, bandwidth, samp_rate);
}

inline std::vector<basic_block_sptr> pulse_chain(const std::string& device)
{
    return { pulse_framer::make(samples, pulses, samp_rate, 0, 0, device),
             range_doppler_pulse::make(map, pulse(), device),
             cfar_2d::make(detector, device) };
}

constexpr double passive_rate = 30.72e6;

inline std::vector<basic_block_sptr>
passive_chain(int batch, int batches, int delays, const std::string& device)
{
    cfar_2d_settings settings = detector;
    settings.rows = batches;
    settings.cols = delays;
    return { clutter_canceller::make(
                 batch * batches, -16, std::min(delays, 2048) - 17, true, device),
             cross_ambiguity::make({ batch, batches, 0, delays - 1, passive_rate, 600e6 },
                                   device),
             cfar_2d::make(settings, device) };
}

inline scene_settings scene_of_targets()
{
    scene_settings settings;
    settings.samples = chirp_samples;
    settings.bandwidth = bandwidth;
    settings.samp_rate = samp_rate;
    settings.center_freq = center_freq;
    settings.targets = { { 800, 20, 0.1 }, { 3000, -45, 0.05 }, { 7000, 5, 0.03 } };
    settings.period = samples;
    return settings;
}

} // namespace gr::gpudsp::bench::radar
