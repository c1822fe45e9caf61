// SPDX-License-Identifier: GPL-3.0-or-later

// The filters that do not translate: the decimator, the interpolator and the resampler.

#include "filter/fir_stream.h"
#include <gnuradio/filter/firdes.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/gpudsp/interp_fir_filter.h>
#include <gnuradio/gpudsp/rational_resampler.h>
#include <numeric>

namespace gr::gpudsp {
namespace {

// The stock design, down to its float arithmetic, which can decide the number of taps: a
// Kaiser low-pass that falls from the pass band's edge to half the lower rate.
template <class Tap>
std::vector<Tap> default_taps(int interpolation, int decimation, float fractional_bw)
{
    constexpr auto kaiser = fft::window::WIN_KAISER;
    constexpr double beta = 7;
    const float lower_rate = std::min(
        1.0F, static_cast<float>(interpolation) / static_cast<float>(decimation));
    const float transition =
        lower_rate * (0.5F - (fractional_bw > 0 ? fractional_bw : 0.4F));
    const auto cutoff = static_cast<float>(lower_rate * 0.5F - transition / 2.0);

    const double attenuation = fft::window::max_attenuation(kaiser, beta);
    const double length = std::floor(attenuation * interpolation / (22.0 * transition));
    require(length < max_taps,
            "the number of taps for this interpolation, decimation and fractional_bw",
            length,
            fmt::format("be at most {}", max_taps));
    const std::vector<float> taps = filter::firdes::low_pass(
        interpolation, interpolation, cutoff, transition, kaiser, beta);
    return { taps.begin(), taps.end() };
}

template <class Interface, class Tap>
class fir_filter_impl final : public Interface
{
public:
    //! With a \p fractional_bw, empty taps stand for the resampler's default ones.
    fir_filter_impl(const std::string& name,
                    const fir_settings& settings,
                    const std::string& device,
                    std::optional<float> fractional_bw = {})
        : Interface(name, settings.block_format(), device),
          d_filter(this->compute_device(), settings),
          d_fractional_bw(fractional_bw)
    {
    }

    void set_taps(const std::vector<Tap>& taps) override
    {
        d_filter.set_taps(taps.empty() && d_fractional_bw
                              ? default_taps<Tap>(this->interpolation(),
                                                  this->decimation(),
                                                  *d_fractional_bw)
                              : taps);
    }
    std::vector<Tap> taps() const override { return d_filter.taps<Tap>(); }

    std::size_t output_size(std::size_t items) const override
    {
        return d_filter.output_size(items);
    }
    void enqueue(const chunk& chunk) override { d_filter.enqueue(chunk); }

private:
    void begin_stream(bool /*resumed*/) override
    {
        d_filter.refresh();
        d_filter.reset();
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_filter.refresh();
        return items;
    }

    fir_stream d_filter;
    const std::optional<float> d_fractional_bw;
};

} // namespace

template <class IN_T, class OUT_T, class TAP_T>
auto fir_filter_blk<IN_T, OUT_T, TAP_T>::make(int decimation,
                                              const std::vector<TAP_T>& taps,
                                              const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<fir_filter_impl<fir_filter_blk, TAP_T>>(
        "gpudsp_fir_filter", fir_settings::of<IN_T, OUT_T>(taps, 1, decimation), device);
}

template <class IN_T, class OUT_T, class TAP_T>
auto interp_fir_filter<IN_T, OUT_T, TAP_T>::make(int interpolation,
                                                 const std::vector<TAP_T>& taps,
                                                 const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<fir_filter_impl<interp_fir_filter, TAP_T>>(
        "gpudsp_interp_fir_filter",
        fir_settings::of<IN_T, OUT_T>(taps, interpolation, 1),
        device);
}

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
        const std::string reduced = common > 1 ? ", in the reduced ratio," : "";
        settings.interpolation = require_range(
            "interpolation" + reduced, interpolation / common, 1, max_interpolation);
        settings.decimation =
            require_range("decimation" + reduced, decimation / common, 1, max_decimation);
        settings.taps = default_taps<gr_complex>(
            settings.interpolation, settings.decimation, fractional_bw);
    }
    return gnuradio::make_block_sptr<fir_filter_impl<rational_resampler, TAP_T>>(
        "gpudsp_rational_resampler", settings, device, fractional_bw);
}

template class fir_filter_blk<gr_complex, gr_complex, gr_complex>;
template class fir_filter_blk<gr_complex, gr_complex, float>;
template class fir_filter_blk<float, gr_complex, gr_complex>;
template class fir_filter_blk<float, float, float>;
template class fir_filter_blk<float, std::int16_t, float>;
template class fir_filter_blk<std::int16_t, gr_complex, gr_complex>;
template class interp_fir_filter<gr_complex, gr_complex, gr_complex>;
template class interp_fir_filter<gr_complex, gr_complex, float>;
template class interp_fir_filter<float, float, float>;
template class rational_resampler<gr_complex, gr_complex, gr_complex>;
template class rational_resampler<gr_complex, gr_complex, float>;
template class rational_resampler<float, float, float>;

} // namespace gr::gpudsp
