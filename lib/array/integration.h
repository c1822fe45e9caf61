// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/stream_operation.h"

namespace gr::gpudsp {

//! Sums each `terms` rows of `width` floats into one.
struct integration_job {
    const float* in;
    float* out;
    std::size_t sums;
    int terms, width;
};

void run_on_cpu(const integration_job& job);
void run_on_cuda(const integration_job& job, dev::stream& stream);

class integration final : public runtime::stream_operation
{
public:
    integration(dev::device& device, int decimation, std::size_t item_bytes)
        : stream_operation(
              device,
              runtime::stream_format::decimating(item_bytes, item_bytes, decimation))
    {
    }

    void enqueue(const runtime::chunk& chunk) override
    {
        run(integration_job{ chunk.input<float>(),
                             chunk.output<float>(),
                             output_size(chunk.items),
                             static_cast<int>(format().decimation),
                             static_cast<int>(format().inputs[0] / sizeof(float)) },
            chunk.stream);
    }
};

} // namespace gr::gpudsp
