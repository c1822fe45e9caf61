// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <uhd/types/device_addr.hpp>
#include <array>
#include <complex>
#include <cstdint>
#include <vector>

namespace b210 {

using sample = std::complex<float>;
constexpr std::size_t channels = 2;

/*!
 * What the device arguments of `type=simulated_b210` ask for. A list's entries are
 * separated by `/`. Sample numbers count from the latest start of the stream. Amplitudes
 * are fractions of full scale, whatever the gain.
 *
 *     file0=PATH, file1=PATH     Raw complex floats, which a channel plays in a loop.
 *     tones0=LIST, tones1=LIST   HERTZ:AMPLITUDE[:FIRST:COUNT:PERIOD], on the air.
 *     noise=AMPLITUDE            Of each channel's own noise.
 *     echoes=LIST                DELAY:AMPLITUDE:VELOCITY of the transmitter's signal, in
 *                                samples and in m/s, positive when receding.
 *     overflows=LIST             FIRST:COUNT of the received samples to lose, in order.
 *     underflows=LIST            FIRST:COUNT of the samples that are sent too late.
 *     in_flight=COUNT            Samples that are still on their way after a stop.
 *     late_starts=COUNT          The first timed starts arrive after their time.
 *     report=PATH                Gets a line, NAME=VALUE, for each setting that is made.
 *     serial, master_clock_rate, num_send_frames   As on a B210.
 */
struct script {
    explicit script(const uhd::device_addr_t& address);

    struct tone {
        double hertz, amplitude;
        std::int64_t first, count, period;
    };
    struct echo {
        std::int64_t delay;
        double amplitude, velocity;
    };
    struct span {
        std::int64_t first, end;
    };

    std::array<std::vector<sample>, channels> recordings;
    std::array<std::vector<tone>, channels> tones;
    float noise;
    std::vector<echo> echoes;
    std::vector<span> overflows, underflows;
    std::int64_t in_flight, late_starts, send_frames;
    std::string report;
};

} // namespace b210
