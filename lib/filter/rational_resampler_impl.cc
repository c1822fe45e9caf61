// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "filter/filter_base.h"
#include <gnuradio/filter/firdes.h>
#include <gnuradio/gpudsp/rational_resampler.h>
#include <numeric>

namespace gr::gpudsp {
namespace {

// Stock's design, down to its float arithmetic, which can decide the number of taps: a
// Kaiser low-pass that falls from the pass band's edge to half the lower rate.
template <class Tap>
std::vector<Tap> default_taps(int interpolation, int decimation, float fractional_bw)
{
    constexpr double kaiser_beta = 7;
    const float lower_rate = std::min(
        1.0F, static_cast<float>(interpolation) / static_cast<float>(decimation));
    const float transition =
        lower_rate * (0.5F - (fractional_bw > 0 ? fractional_bw : 0.4F));
    const auto cutoff = static_cast<float>(lower_rate * 0.5F - transition / 2.0);

    const double attenuation =
        fft::window::max_attenuation(fft::window::WIN_KAISER, kaiser_beta);
    const double length = std::floor(attenuation * interpolation / (22.0 * transition));
    require(length < max_taps,
            "the number of taps for this interpolation, decimation and fractional_bw",
            length,
            fmt::format("be at most {}", max_taps));
    const std::vector<float> taps = filter::firdes::low_pass(interpolation,
                                                             interpolation,
                                                             cutoff,
                                                             transition,
                                                             fft::window::WIN_KAISER,
                                                             kaiser_beta);
    return { taps.begin(), taps.end() };
}

} // namespace

template <class In, class Out, class Tap>
class rational_resampler_impl final
    : public filter_base<runtime::block_base<rational_resampler<In, Out, Tap>>, Tap>
{
public:
    rational_resampler_impl(const fir_settings& settings,
                            float fractional_bw,
                            const std::string& device)
        : block("gpudsp_rational_resampler", stream_of<In>(), stream_of<Out>()),
          rational_resampler_impl::filter_base(settings, device),
          d_fractional_bw(fractional_bw)
    {
    }

    void set_taps(const std::vector<Tap>& taps) override
    {
        rational_resampler_impl::filter_base::set_taps(
            taps.empty()
                ? default_taps<Tap>(interpolation(), decimation(), d_fractional_bw)
                : taps);
    }

    unsigned interpolation() const override { return this->format().interpolation; }
    unsigned decimation() const override { return this->format().decimation; }

private:
    const float d_fractional_bw;
};

template <class IN_T, class OUT_T, class TAP_T>
auto rational_resampler<IN_T, OUT_T, TAP_T>::make(int interpolation,
                                                  int decimation,
                                                  const std::vector<TAP_T>& taps,
                                                  float fractional_bw,
                                                  const std::string& device) -> sptr
{
    require(fractional_bw < 0.5F, "fractional_bw", fractional_bw, "be below 0.5");
    auto settings = fir_settings::of<IN_T, OUT_T>(taps, interpolation, decimation);
    settings.skips_start = true;
    if (taps.empty()) {
        const int common =
            interpolation > 0 && decimation > 0 ? std::gcd(interpolation, decimation) : 1;
        settings.interpolation = require_range(
            common > 1 ? "interpolation, in the reduced ratio," : "interpolation",
            interpolation / common,
            1,
            max_interpolation);
        settings.decimation =
            require_range(common > 1 ? "decimation, in the reduced ratio," : "decimation",
                          decimation / common,
                          1,
                          max_decimation);
        settings.taps = default_taps<gr_complex>(
            settings.interpolation, settings.decimation, fractional_bw);
    }
    settings.validate();
    return gnuradio::make_block_sptr<rational_resampler_impl<IN_T, OUT_T, TAP_T>>(
        settings, fractional_bw, device);
}

template class rational_resampler<gr_complex, gr_complex, gr_complex>;
template class rational_resampler<gr_complex, gr_complex, float>;
template class rational_resampler<float, float, float>;

} // namespace gr::gpudsp
