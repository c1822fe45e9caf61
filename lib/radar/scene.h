// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "device/backend.h"
#include "radar/echoes.h"
#include "runtime/handover.h"
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp {

//! The samples of a scene, from any position on.
class scene final : public operation
{
public:
    scene(dev::device& device, const scene_settings& settings);

    //! Thread-safe.
    void set_targets(const std::vector<scene_target>& targets);

    void refresh() { d_next.take(d_targets); }
    void enqueue(const chunk& chunk) override;

    //! A batch that takes a fraction of a second, so that stop() is prompt.
    std::size_t max_at_once() const
    {
        const std::size_t echoes =
            compute_device().code() == dev::backend::cuda ? 1 << 28 : 1 << 21;
        return echoes / (d_targets->size() + 1);
    }

    std::int64_t position = 0; //!< Of the next sample.

private:
    using target_list = dev::array<scene_target>;

    const radar_wave d_wave;
    const std::int64_t d_cycle;
    const float d_noise;
    const std::uint64_t d_seed;
    dev::array<float> d_still;
    std::unique_ptr<target_list> d_targets;
    runtime::handover<target_list> d_next;
};

} // namespace gr::gpudsp
