// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "filter/single_pole.h"
#include <gnuradio/gpudsp/single_pole_iir_filter.h>
#include <atomic>

namespace gr::gpudsp {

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
        require(alpha >= 0 && alpha <= 1, "alpha", alpha, "be from 0 to 1");
        d_alpha = alpha;
    }

    void enqueue(const chunk& chunk) override
    {
        run_job(single_pole_job{ chunk.input<float>(),
                                 chunk.output<float>(),
                                 chunk.items,
                                 static_cast<int>(d_state.size()),
                                 d_alpha,
                                 d_state.data(),
                                 d_carries.data() },
                chunk.stream);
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
