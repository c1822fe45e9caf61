// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/integration.h"
#include <gnuradio/gpudsp/integrate.h>

namespace gr::gpudsp {

template <class T>
class integrate_impl final : public integrate<T>
{
public:
    integrate_impl(int decim, std::size_t bytes, const std::string& device)
        : integrate<T>(
              "gpudsp_integrate", stream_format::decimating(bytes, bytes, decim), device)
    {
    }

    void enqueue(const chunk& chunk) override
    {
        run_job(
            integration_job{ chunk.input<float>(),
                             chunk.output<float>(),
                             this->output_size(chunk.items),
                             static_cast<int>(this->decimation()),
                             static_cast<int>(this->format().inputs[0] / sizeof(float)) },
            chunk.stream);
    }
};

template <class T>
auto integrate<T>::make(int decim, int vlen, const std::string& device) -> sptr
{
    require_frame("decim", decim, "vlen", vlen);
    return gnuradio::make_block_sptr<integrate_impl<T>>(
        decim, item_bytes<T>("vlen", vlen), device);
}

template class integrate<float>;
template class integrate<gr_complex>;

} // namespace gr::gpudsp
