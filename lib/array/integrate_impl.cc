// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/integration.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/integrate.h>

namespace gr::gpudsp {

template <class T>
class integrate_impl final : public runtime::operation_block<integrate<T>, integration>
{
public:
    explicit integrate_impl(std::unique_ptr<integration> op)
        : sync_decimator("gpudsp_integrate",
                         inputs_of(*op),
                         outputs_of(*op),
                         op->format().decimation),
          integrate_impl::operation_block(std::move(op))
    {
    }
};

template <class T>
auto integrate<T>::make(int decim, int vlen, const std::string& device) -> sptr
{
    require_frame("decim", decim, "vlen", vlen);
    return runtime::make_block<integrate_impl<T>, integration>(
        device, decim, runtime::item_bytes<T>("vlen", vlen));
}

template class integrate<float>;
template class integrate<gr_complex>;

} // namespace gr::gpudsp
