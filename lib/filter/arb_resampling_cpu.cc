// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/arb_resampling.h"
#include "vectorize.h"
#include <cstring>

namespace gr::gpudsp {
namespace {

using four_floats = float __attribute__((vector_size(16)));

inline four_floats load(const float* from)
{
    four_floats values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

//! The sum of \p count samples times their taps, moved by \p fraction of their slopes.
template <class T>
[[gnu::always_inline]] inline T
dot(const T* x, const float* taps, const float* slopes, float fraction, int count)
{
    const auto* parts = reinterpret_cast<const float*>(x);
    four_floats low{}, high{};
    std::ptrdiff_t k = 0;
    for (; k + 4 <= count; k += 4) {
        const four_floats h = load(taps + k) + fraction * load(slopes + k);
        if constexpr (std::is_same_v<T, float>) {
            low += h * load(parts + k);
        } else {
            low += four_floats{ h[0], h[0], h[1], h[1] } * load(parts + 2 * k);
            high += four_floats{ h[2], h[2], h[3], h[3] } * load(parts + 2 * k + 4);
        }
    }
    low += high;
    T sum;
    if constexpr (std::is_same_v<T, float>)
        sum = (low[0] + low[2]) + (low[1] + low[3]);
    else
        sum = { low[0] + low[2], low[1] + low[3] };
    for (; k < count; ++k)
        sum += x[k] * (taps[k] + fraction * slopes[k]);
    return sum;
}

template <class T>
GPUDSP_VECTORIZE void resample(const arb_resampling_job<T> job)
{
    for (std::int64_t m = 0; m < job.count; ++m) {
        const auto [newest, taps, fraction] = job.place_of(m);
        const float* slopes = taps + job.length;
        const int old = std::max(job.length - 1 - newest, 0), fresh = job.length - old;
        job.out[m] =
            dot(job.in + newest + 1 - fresh, taps + old, slopes + old, fraction, fresh);
        if (old > 0)
            job.out[m] += dot(job.past + newest, taps, slopes, fraction, old);
    }
}

} // namespace

template <class T>
void run_on_cpu(const arb_resampling_job<T>& job)
{
    resample(job);
}

template void run_on_cpu(const arb_resampling_job<float>&);
template void run_on_cpu(const arb_resampling_job<std::complex<float>>&);

} // namespace gr::gpudsp
