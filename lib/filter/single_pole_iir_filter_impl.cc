// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/single_pole.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/single_pole_iir_filter.h>

namespace gr::gpudsp {

template <class T>
class single_pole_impl final
    : public runtime::operation_block<single_pole_iir_filter<T>, single_pole>
{
public:
    explicit single_pole_impl(std::unique_ptr<single_pole> op)
        : sync_block("gpudsp_single_pole_iir_filter", inputs_of(*op), outputs_of(*op)),
          single_pole_impl::operation_block(std::move(op))
    {
    }

    void set_taps(double alpha) override { this->d_op->set_alpha(alpha); }
};

template <class T>
auto single_pole_iir_filter<T>::make(double alpha, int vlen, const std::string& device)
    -> sptr
{
    return runtime::make_block<single_pole_impl<T>, single_pole>(
        device, alpha, runtime::item_bytes<T>("vlen", vlen));
}

template class single_pole_iir_filter<float>;
template class single_pole_iir_filter<gr_complex>;

} // namespace gr::gpudsp
