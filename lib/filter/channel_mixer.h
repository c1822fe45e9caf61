// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "filter/fir_engine.h"

namespace gr::gpudsp {

//! Where one channel of a bank goes, and the oscillator that shifts it to zero.
struct channel_outlet {
    std::complex<float>* out;
    rotation turn;
};

//! Band-pass outputs of a bank, one row per channel, on their way to the outlets.
struct mixer_job {
    const std::complex<float>* rows;
    std::int64_t pitch;
    std::int64_t count;      //!< Outputs per channel.
    std::int64_t out_stride; //!< 1 for ports, or the length of the output vector.
};

using channel_mixer = void (*)(const mixer_job& job,
                               const std::vector<channel_outlet>& outlets,
                               dev::stream& stream);

void mix_channels_cpu(const mixer_job& job,
                      const std::vector<channel_outlet>& outlets,
                      dev::stream& stream);
void mix_channels_cuda(const mixer_job& job,
                       const std::vector<channel_outlet>& outlets,
                       dev::stream& stream);

inline channel_mixer mixer_for(const dev::device& device)
{
    return GPUDSP_BACKEND(device, mix_channels_cpu, mix_channels_cuda);
}

} // namespace gr::gpudsp
