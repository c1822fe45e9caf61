// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/elementwise.h"
#include "vectorize.h"
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

constexpr std::size_t segment = 4096; // Floats that stay in the L1 cache between passes.

template <class Formula>
GPUDSP_VECTORIZE void map(const map_job<Formula> job)
{
    for (std::size_t i = 0; i < job.count; ++i)
        job.out[i] = job(i);
}

// The compiler vectorizes neither sqrt() nor log2(), as they may set errno.

void map(const map_job<formula::magnitude>& job)
{
    volk_32fc_magnitude_32f(
        job.out, reinterpret_cast<const lv_32fc_t*>(job.a), job.count);
}

GPUDSP_VECTORIZE void map(const map_job<formula::logarithm> job)
{
    for (std::size_t first = 0; first < job.count; first += segment) {
        const std::size_t count = std::min(segment, job.count - first);
        float* out = job.out + first;
        for (std::size_t i = 0; i < count; ++i)
            out[i] = std::max(job.a[first + i], FLT_MIN);
        volk_32f_log2_32f(out, out, count);
        for (std::size_t i = 0; i < count; ++i)
            out[i] = job.formula.per_octave * out[i] + job.formula.offset;
    }
}

void map(const map_job<formula::widen>& job)
{
    volk_16i_s32f_convert_32f(
        &job.out->re, &job.a->first, 1 / job.formula.gain, 2 * job.count);
    for (std::size_t i = 0; job.formula.swaps && i < job.count; ++i)
        std::swap(job.out[i].re, job.out[i].im);
}

} // namespace

template <class Formula>
void run_on_cpu(const map_job<Formula>& job)
{
    map(job);
}

#define INSTANTIATE(F) template void run_on_cpu(const map_job<F>&);
GPUDSP_EACH_FORMULA(INSTANTIATE)

} // namespace gr::gpudsp
