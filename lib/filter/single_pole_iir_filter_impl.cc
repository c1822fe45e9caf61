// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "filter/filter_jobs.h"
#include "vectorize.h"
#include <gnuradio/gpudsp/single_pole_iir_filter.h>
#include <array>
#include <atomic>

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
    const auto is_small = [](double y) { return std::abs(y) < negligible; };
    std::replace_if(job.state, job.state + job.width, is_small, 0);
}

template <class T>
class single_pole_impl final : public single_pole_iir_filter<T>
{
public:
    single_pole_impl(double alpha, std::size_t bytes, const std::string& device)
        : single_pole_iir_filter<T>(
              "gpudsp_single_pole_iir_filter", stream_format::sync(bytes), device),
          d_state(
              dev::array<double>::zeros(this->compute_device(), bytes / sizeof(float)))
    {
        set_taps(alpha);
        if (this->compute_device().code() == dev::backend::cuda)
            d_carries = { this->compute_device(),
                          single_pole_job::round_floats / single_pole_job::tile_rows +
                              d_state.size() };
    }

    void set_taps(double alpha) override
    {
        d_alpha = require_within("alpha", alpha, 0, 1);
    }

    void enqueue(const chunk& chunk) override
    {
        const float* in = chunk.input<float>();
        float* out = chunk.output<float>();
        const int width = d_state.size();
        const single_pole_job job{
            in, out, chunk.items, width, d_alpha, d_state.data(), d_carries.data()
        };
        run_job(job, chunk.stream);
    }

private:
    // The state outlasts unlock(), as the stock block's does.
    void begin_stream(bool resumed) override
    {
        if (!resumed)
            d_state.clear(this->compute_device());
    }

    std::atomic<double> d_alpha{ 1 };
    dev::array<double> d_state, d_carries;
};

template <class T>
auto single_pole_iir_filter<T>::make(double alpha, int vlen, const std::string& device)
    -> sptr
{
    return gnuradio::make_block_sptr<single_pole_impl<T>>(
        alpha, item_bytes<T>("vlen", vlen), device);
}

template class single_pole_iir_filter<float>;
template class single_pole_iir_filter<gr_complex>;

} // namespace gr::gpudsp
