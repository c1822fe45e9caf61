// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/map_steps.h"
#include "vectorize.h"
#include <algorithm>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

GPUDSP_VECTORIZE void condition_row(const conditioning_job& job,
                                    int frame,
                                    int pulse,
                                    const complex* row,
                                    complex* padded)
{
    const int floats = 2 * job.samples;
    const auto* __restrict in = reinterpret_cast<const float*>(row);
    auto* __restrict out = reinterpret_cast<float*>(padded);
    std::copy_n(in, floats, out);
    for (int t = 1; t <= job.order; ++t)
        for (int i = 0; i < floats; ++i)
            out[i] += job.canceller[t] * in[i - t * floats];
    if (job.sums) {
        const auto* sums = reinterpret_cast<const float*>(job.sums + frame * job.samples);
        for (int i = 0; i < floats; ++i)
            out[i] -= sums[i] / static_cast<float>(job.pulses);
    }
    const float re = job.weights[pulse].real(), im = job.weights[pulse].imag();
    for (int i = 0; i < floats; i += 2) {
        const float x = out[i], y = out[i + 1];
        out[i] = x * re - y * im;
        out[i + 1] = y * re + x * im;
    }
}

template <class Action>
void visit_cells(const detection_map_job& job, Action action)
{
    constexpr int side = 16; // Floats in a cache line.
    for (std::size_t frame = 0; frame < static_cast<std::size_t>(job.frames); ++frame)
        for (int left = 0; left < job.samples; left += side)
            for (int row = 0; row < job.pulses; ++row)
                for (int col = left; col < std::min(left + side, job.samples); ++col)
                    action(frame, row, col);
}

} // namespace

void run_on_cpu(const conditioning_job& job)
{
    for (std::size_t row = 0; row < static_cast<std::size_t>(job.frames) * job.pulses;
         ++row) {
        const int frame = static_cast<int>(row / job.pulses),
                  pulse = static_cast<int>(row % job.pulses);
        const int filled = pulse < job.order ? 0 : job.samples;
        complex* out = job.out + row * job.pitch;
        if (filled > 0)
            condition_row(job, frame, pulse, job.in + row * job.samples, out);
        std::fill(out + filled, out + job.pitch, 0);
    }
}

void run_on_cpu(const detection_map_job& job)
{
    // A copy of the job stays in registers.
    visit_cells(job, [job](std::size_t frame, int row, int col) {
        job.out[(frame * job.pulses + row) * job.samples + col] =
            job.power(frame, row, col);
    });
}

void run_on_cpu(const channel_map_job& job)
{
    visit_cells(job.map, [job](std::size_t frame, int row, int col) {
        job.write(frame, row, col);
    });
}

} // namespace gr::gpudsp
