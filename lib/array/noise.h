// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "array/philox.h"
#include "device/backend.h"
#include "integers.h"

namespace gr::gpudsp {

//! The floats from position `first` of a seed's stream. Generated in groups of four.
struct noise_job {
    float* out;
    std::uint64_t first, count, seed;
    float gain;
    bool is_gaussian;

    GPUDSP_SHARED std::array<float, 4> values(const random_words& words) const
    {
        if (!is_gaussian)
            return { gain * to_uniform(words[0]),
                     gain * to_uniform(words[1]),
                     gain * to_uniform(words[2]),
                     gain * to_uniform(words[3]) };
        const auto early = to_normals(words[0], words[1]),
                   late = to_normals(words[2], words[3]);
        return { gain * early[0], gain * early[1], gain * late[0], gain * late[1] };
    }

    GPUDSP_SHARED std::uint64_t fours() const { return divide_up(first % 4 + count, 4); }
};

void run_on_cpu(const noise_job& job);
void run_on_cuda(const noise_job& job, dev::stream& stream);

} // namespace gr::gpudsp
