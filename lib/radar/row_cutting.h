// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/stream_operation.h"
#include <complex>

namespace gr::gpudsp {

//! Takes the first `samples` of each `period`.
struct row_cutting_job {
    const std::complex<float>* in;
    std::complex<float>* out;
    std::size_t rows, samples, period;
};

inline void run_on_cpu(const row_cutting_job& job)
{
    for (std::size_t row = 0; row < job.rows; ++row)
        std::copy_n(job.in + row * job.period, job.samples, job.out + row * job.samples);
}

void run_on_cuda(const row_cutting_job& job, dev::stream& stream);

//! A chunk starts with a frame, and may end without the gap after its last row.
class row_cutting final : public runtime::stream_operation
{
public:
    row_cutting(dev::device& device, int samples, int pulses, int period)
        : stream_operation(device, format_of(samples, pulses, period)), d_samples(samples)
    {
    }

    std::size_t output_size(std::size_t items) const override
    {
        const std::size_t period = format().decimation;
        return round_down(items + period - d_samples, format().step) / period;
    }

    void enqueue(const runtime::chunk& chunk) override
    {
        using complex = std::complex<float>;
        run(row_cutting_job{ chunk.input<complex>(),
                             chunk.output<complex>(),
                             output_size(chunk.items),
                             d_samples,
                             format().decimation },
            chunk.stream);
    }

private:
    static runtime::stream_format format_of(int samples, int pulses, int period)
    {
        const std::size_t row_bytes =
            runtime::item_bytes<std::complex<float>>("samples", samples);
        require(period >= samples,
                "period",
                period,
                fmt::format("be 0, or at least samples, {}", samples));
        auto format = runtime::stream_format::frames(
            require_frame(
                "pulses", pulses, period > samples ? "period" : "samples", period),
            sizeof(std::complex<float>),
            row_bytes);
        format.decimation = period;
        return format;
    }

    const std::size_t d_samples;
};

} // namespace gr::gpudsp
