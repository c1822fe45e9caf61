// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/tuner.h"
#include <gnuradio/gpudsp/freq_xlating_fir_filter.h>

namespace gr::gpudsp {

template <class In, class Out, class Tap>
class freq_xlating_fir_filter_impl final : public freq_xlating_fir_filter<In, Out, Tap>
{
public:
    freq_xlating_fir_filter_impl(const fir_settings& settings, const std::string& device)
        : freq_xlating_fir_filter<In, Out, Tap>(
              "gpudsp_freq_xlating_fir_filter", settings.block_format(), device),
          d_filter(this->compute_device(), settings),
          d_tuner(*this, d_filter, *this->d_logger, false)
    {
    }

    void set_center_freq(double center_freq) override
    {
        d_tuner.retune({ { 0, center_freq } });
    }
    double center_freq() const override { return d_filter.latest().center_freqs.front(); }

    void set_taps(const std::vector<Tap>& taps) override { d_filter.set_taps(taps); }
    std::vector<Tap> taps() const override { return d_filter.taps<Tap>(); }

    void enqueue(const chunk& chunk) override { d_filter.enqueue(chunk); }

private:
    void begin_stream(bool /*resumed*/) override { d_filter.reset(); }

    std::size_t begin_call(std::size_t items) override
    {
        d_tuner.refresh();
        return items;
    }

    bool forward_tag(tag_t& tag, int /*input*/, int output) override
    {
        d_tuner.translate(tag, output);
        return true;
    }

    fir_stream d_filter;
    tuner d_tuner;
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
