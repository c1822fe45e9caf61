// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/translating_base.h"
#include <gnuradio/gpudsp/channel_bank_ccf.h>

namespace gr::gpudsp {
namespace {

io_signature::sptr outputs_of(const fir_settings& settings)
{
    const std::vector<std::size_t> ports = settings.format().outputs;
    const auto count = static_cast<int>(ports.size());
    return io_signature::make(count, count, static_cast<int>(ports.front()));
}

class channel_bank_ccf_impl final : public translating_base<channel_bank_ccf, float>
{
public:
    channel_bank_ccf_impl(const fir_settings& settings, const std::string& device)
        : sync_decimator("gpudsp_channel_bank",
                         stream_of<gr_complex>(),
                         outputs_of(settings),
                         settings.decimation),
          translating_base(settings, device),
          d_channels(static_cast<int>(settings.channels()))
    {
    }

    void set_center_freq(int index, double center_freq) override
    {
        retune({ { require_range("index", index, 0, d_channels - 1), center_freq } });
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
        centers_by_channel all;
        for (int channel = 0; channel < d_channels; ++channel)
            all[channel] = center_freqs[channel];
        retune(all);
    }

    std::vector<double> center_freqs() const override { return latest().center_freqs; }

private:
    int channel_in(const pmt::pmt_t& message) const override
    {
        const pmt::pmt_t index = runtime::field(message, "index");
        require(pmt::is_integer(index),
                "the message",
                pmt::write_string(message),
                "be a dict with a whole number as its index");
        return require_range("index", pmt::to_long(index), 0, d_channels - 1);
    }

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
    settings.validate();
    return gnuradio::make_block_sptr<channel_bank_ccf_impl>(settings, device);
}

} // namespace gr::gpudsp
