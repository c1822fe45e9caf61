// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/elementwise.h"
#include "vectorize.h"
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

GPUDSP_VECTORIZE void rotate(const float* __restrict in,
                             float* __restrict out,
                             std::size_t count,
                             float re,
                             float im)
{
    for (std::size_t i = 0; i < 2 * count; i += 2) {
        out[i] = in[i] * re - in[i + 1] * im;
        out[i + 1] = in[i + 1] * re + in[i] * im;
    }
}

} // namespace

void run_on_cpu(const widen_job& job)
{
    auto* out = reinterpret_cast<float*>(job.out);
    volk_16i_s32f_convert_32f(out, job.in, 1 / job.gain, 2 * job.count);
    for (std::size_t i = 0; job.swaps && i < 2 * job.count; i += 2)
        std::swap(out[i], out[i + 1]);
}

void run_on_cpu(const power_job& job)
{
    volk_32fc_magnitude_squared_32f(job.out, job.in, job.count);
}

void run_on_cpu(const scale_job<float>& job)
{
    volk_32f_s32f_multiply_32f(job.out, job.in, job.factor, job.count);
}

// Not VOLK's kernel, whose name and arguments differ between its versions.
void run_on_cpu(const scale_job<std::complex<float>>& job)
{
    rotate(reinterpret_cast<const float*>(job.in),
           reinterpret_cast<float*>(job.out),
           job.count,
           job.factor.real(),
           job.factor.imag());
}

void run_on_cpu(const sum_job& job)
{
    constexpr std::size_t segment = 4096; // The sum stays in the L1 cache.
    if (job.inputs == 1)
        std::copy_n(job.in[0], job.count, job.out);
    for (std::size_t first = 0; first < job.count; first += segment)
        for (int port = 1; port < job.inputs; ++port)
            volk_32f_x2_add_32f(job.out + first,
                                (port == 1 ? job.in[0] : job.out) + first,
                                job.in[port] + first,
                                std::min(segment, job.count - first));
}

} // namespace gr::gpudsp
