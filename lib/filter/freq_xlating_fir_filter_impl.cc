// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/translating_base.h"
#include <gnuradio/gpudsp/freq_xlating_fir_filter.h>

namespace gr::gpudsp {

template <class In, class Out, class Tap>
class freq_xlating_fir_filter_impl final
    : public translating_base<freq_xlating_fir_filter<In, Out, Tap>, Tap>
{
public:
    freq_xlating_fir_filter_impl(const fir_settings& settings, const std::string& device)
        : sync_decimator("gpudsp_freq_xlating_fir_filter",
                         stream_of<In>(),
                         stream_of<Out>(),
                         settings.decimation),
          freq_xlating_fir_filter_impl::translating_base(settings, device)
    {
    }

    void set_center_freq(double center_freq) override
    {
        this->retune({ { 0, center_freq } });
    }
    double center_freq() const override { return this->latest().center_freqs.front(); }
};

template <class IN_T, class OUT_T, class TAP_T>
auto freq_xlating_fir_filter<IN_T, OUT_T, TAP_T>::make(int decimation,
                                                       const std::vector<TAP_T>& taps,
                                                       double center_freq,
                                                       double sampling_freq,
                                                       const std::string& device) -> sptr
{
    auto settings = fir_settings::of<IN_T, OUT_T>(taps, 1, decimation);
    settings.center_freqs = { center_freq };
    settings.sampling_freq = sampling_freq;
    settings.validate();
    return gnuradio::make_block_sptr<freq_xlating_fir_filter_impl<IN_T, OUT_T, TAP_T>>(
        settings, device);
}

template class freq_xlating_fir_filter<gr_complex, gr_complex, gr_complex>;
template class freq_xlating_fir_filter<gr_complex, gr_complex, float>;
template class freq_xlating_fir_filter<float, gr_complex, gr_complex>;
template class freq_xlating_fir_filter<float, gr_complex, float>;
template class freq_xlating_fir_filter<std::int16_t, gr_complex, gr_complex>;
template class freq_xlating_fir_filter<std::int16_t, gr_complex, float>;

} // namespace gr::gpudsp
