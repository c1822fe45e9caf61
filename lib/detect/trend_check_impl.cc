// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/trend.h"
#include "device/select.h"
#include "runtime/block_base.h"
#include <gnuradio/gpudsp/trend_check.h>
#include <gnuradio/io_signature.h>

namespace gr::gpudsp {

template <class T>
class trend_check_impl final : public runtime::sync_base<trend_check<T>>
{
public:
    trend_check_impl(int vlen, int duration, const std::string& device)
        : sync_block("gpudsp_trend_check",
                     io_signature::make(1, 1, vlen * sizeof(T)),
                     io_signature::make(1, 1, vlen * sizeof(std::int32_t))),
          trend_check_impl::sync_base(dev::select(device),
                                      trend_operation<T>::format_of(vlen)),
          d_trend(this->compute_device(), vlen, duration)
    {
    }

private:
    void enqueue(const runtime::piece& piece) override { d_trend.enqueue(piece); }

    trend_operation<T> d_trend;
};

template <class T>
auto trend_check<T>::make(int vlen, int duration, const std::string& device) -> sptr
{
    require_range("vlen", vlen, 1, 1 << 28);
    require_range("duration", duration, 1, 1 << 28);
    return gnuradio::make_block_sptr<trend_check_impl<T>>(vlen, duration, device);
}

template class trend_check<std::int32_t>;
template class trend_check<float>;

} // namespace gr::gpudsp
