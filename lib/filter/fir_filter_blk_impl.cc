// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/filter_base.h"
#include <gnuradio/gpudsp/fir_filter_blk.h>

namespace gr::gpudsp {

template <class In, class Out, class Tap>
class fir_filter_blk_impl final
    : public filter_base<runtime::sync_base<fir_filter_blk<In, Out, Tap>>, Tap>
{
public:
    fir_filter_blk_impl(const fir_settings& settings, const std::string& device)
        : sync_decimator("gpudsp_fir_filter",
                         stream_of<In>(),
                         stream_of<Out>(),
                         settings.decimation),
          fir_filter_blk_impl::filter_base(settings, device)
    {
    }
};

template <class IN_T, class OUT_T, class TAP_T>
auto fir_filter_blk<IN_T, OUT_T, TAP_T>::make(int decimation,
                                              const std::vector<TAP_T>& taps,
                                              const std::string& device) -> sptr
{
    const auto settings = fir_settings::of<IN_T, OUT_T>(taps, 1, decimation);
    settings.validate();
    return gnuradio::make_block_sptr<fir_filter_blk_impl<IN_T, OUT_T, TAP_T>>(settings,
                                                                              device);
}

template class fir_filter_blk<gr_complex, gr_complex, gr_complex>;
template class fir_filter_blk<gr_complex, gr_complex, float>;
template class fir_filter_blk<float, gr_complex, gr_complex>;
template class fir_filter_blk<float, float, float>;
template class fir_filter_blk<float, std::int16_t, float>;
template class fir_filter_blk<std::int16_t, gr_complex, gr_complex>;

} // namespace gr::gpudsp
