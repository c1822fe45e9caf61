// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/trend.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/trend_check.h>

namespace gr::gpudsp {

template <class T>
class trend_check_impl final
    : public runtime::operation_block<trend_check<T>, trend_operation<T>>
{
public:
    explicit trend_check_impl(std::unique_ptr<trend_operation<T>> op)
        : sync_block("gpudsp_trend_check", inputs_of(*op), outputs_of(*op)),
          trend_check_impl::operation_block(std::move(op))
    {
    }
};

template <class T>
auto trend_check<T>::make(int vlen, int duration, const std::string& device) -> sptr
{
    return runtime::make_block<trend_check_impl<T>, trend_operation<T>>(
        device, vlen, duration);
}

template class trend_check<std::int32_t>;
template class trend_check<float>;

} // namespace gr::gpudsp
