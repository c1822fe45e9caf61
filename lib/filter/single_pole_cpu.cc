// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/single_pole.h"
#include "vectorize.h"
#include <array>

namespace gr::gpudsp {
namespace {

// In silence a state would decay to a subnormal number and stay there, which is slow.
constexpr double negligible = 1e-100;

//! With the state in registers.
template <int Width>
inline void smooth_narrow(const single_pole_job& job)
{
    const double alpha = job.alpha, pole = 1 - alpha;
    std::array<double, Width> y;
    std::copy_n(job.state, Width, y.begin());
    for (std::size_t i = 0; i < job.rows * Width; i += Width)
        for (int c = 0; c < Width; ++c) {
            y[c] = pole * y[c] + static_cast<float>(alpha * job.in[i + c]);
            job.out[i + c] = static_cast<float>(y[c]);
        }
    std::copy(y.begin(), y.end(), job.state);
}

GPUDSP_VECTORIZE void smooth(const single_pole_job& job)
{
    if (job.width <= 2)
        return job.width == 1 ? smooth_narrow<1>(job) : smooth_narrow<2>(job);
    const double alpha = job.alpha, pole = 1 - alpha;
    for (std::size_t i = 0; i < job.rows * job.width; i += job.width)
        for (int c = 0; c < job.width; ++c) {
            job.state[c] = pole * job.state[c] + alpha * job.in[i + c];
            job.out[i + c] = static_cast<float>(job.state[c]);
        }
}

} // namespace

void run_on_cpu(const single_pole_job& job)
{
    smooth(job);
    std::replace_if(
        job.state,
        job.state + job.width,
        [](double y) { return std::abs(y) < negligible; },
        0);
}

} // namespace gr::gpudsp
