// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/filter_base.h"
#include <gnuradio/gpudsp/interp_fir_filter.h>

namespace gr::gpudsp {

template <class In, class Out, class Tap>
class interp_fir_filter_impl final
    : public filter_base<runtime::sync_base<interp_fir_filter<In, Out, Tap>>, Tap>
{
public:
    interp_fir_filter_impl(const fir_settings& settings, const std::string& device)
        : sync_interpolator("gpudsp_interp_fir_filter",
                            stream_of<In>(),
                            stream_of<Out>(),
                            settings.interpolation),
          interp_fir_filter_impl::filter_base(settings, device)
    {
    }
};

template <class IN_T, class OUT_T, class TAP_T>
auto interp_fir_filter<IN_T, OUT_T, TAP_T>::make(int interpolation,
                                                 const std::vector<TAP_T>& taps,
                                                 const std::string& device) -> sptr
{
    const auto settings = fir_settings::of<IN_T, OUT_T>(taps, interpolation, 1);
    settings.validate();
    return gnuradio::make_block_sptr<interp_fir_filter_impl<IN_T, OUT_T, TAP_T>>(settings,
                                                                                 device);
}

template class interp_fir_filter<gr_complex, gr_complex, gr_complex>;
template class interp_fir_filter<gr_complex, gr_complex, float>;
template class interp_fir_filter<float, float, float>;

} // namespace gr::gpudsp
