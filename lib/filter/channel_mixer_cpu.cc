// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/channel_mixer.h"
#include "filter/samples.h"

namespace gr::gpudsp {

void mix_channels_cpu(const mixer_job& job,
                      const std::vector<channel_outlet>& outlets,
                      dev::stream& stream)
{
    const auto* row = job.rows;
    for (const channel_outlet& outlet : outlets) {
        fir_job channel{};
        channel.cycles = job.count;
        channel.out = outlet.out;
        channel.out_size = job.count * job.out_stride;
        channel.cycle_stride = job.out_stride;
        channel.turn = outlet.turn;
        stream.call([channel, row] {
            write_samples(channel,
                          sample_type::complex64,
                          0,
                          0,
                          channel.cycles,
                          { reinterpret_cast<const float*>(row), 2 });
        });
        row += job.pitch;
    }
}

} // namespace gr::gpudsp
