// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/tuner.h"
#include <gnuradio/gpudsp/channel_bank_ccf.h>

namespace gr::gpudsp {
namespace {

class channel_bank_ccf_impl final : public channel_bank_ccf
{
public:
    channel_bank_ccf_impl(const fir_settings& settings, const std::string& device)
        : channel_bank_ccf("gpudsp_channel_bank", settings.block_format(), device),
          d_filter(compute_device(), settings),
          d_tuner(*this, d_filter, *d_logger, true),
          d_channels(static_cast<int>(settings.channels()))
    {
    }

    void set_center_freq(int index, double center_freq) override
    {
        d_tuner.retune(
            { { require_range("index", index, 0, d_channels - 1), center_freq } });
    }

    double center_freq(int index) const override
    {
        return center_freqs()[require_range("index", index, 0, d_channels - 1)];
    }

    void set_center_freqs(const std::vector<double>& center_freqs) override
    {
        require(center_freqs.size() == static_cast<std::size_t>(d_channels),
                "the number of center_freqs",
                center_freqs.size(),
                fmt::format("stay {}", d_channels));
        tuner::centers_by_channel all;
        for (int channel = 0; channel < d_channels; ++channel)
            all[channel] = center_freqs[channel];
        d_tuner.retune(all);
    }

    std::vector<double> center_freqs() const override
    {
        return d_filter.latest().center_freqs;
    }

    void set_taps(const std::vector<float>& taps) override { d_filter.set_taps(taps); }
    std::vector<float> taps() const override { return d_filter.taps<float>(); }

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
    const int d_channels;
};

} // namespace

channel_bank_ccf::sptr channel_bank_ccf::make(int decimation,
                                              const std::vector<float>& taps,
                                              const std::vector<double>& center_freqs,
                                              double sampling_freq,
                                              bool vector_output,
                                              const std::string& device)
{
    require_range("the number of center_freqs",
                  static_cast<std::int64_t>(center_freqs.size()),
                  1,
                  max_channels);
    auto settings = fir_settings::of<gr_complex, gr_complex>(taps, 1, decimation);
    settings.center_freqs = center_freqs;
    settings.sampling_freq = sampling_freq;
    settings.vector_output = vector_output;
    return gnuradio::make_block_sptr<channel_bank_ccf_impl>(settings, device);
}

} // namespace gr::gpudsp
