// SPDX-License-Identifier: GPL-3.0-or-later

// The filters that translate: freq_xlating_fir_filter and the channel bank.

#include "device/exit_gate.h"
#include "filter/fir_stream.h"
#include "runtime/message_base.h"
#include "runtime/radio_tags.h"
#include <gnuradio/gpudsp/channel_bank_ccf.h>
#include <gnuradio/gpudsp/freq_xlating_fir_filter.h>
#include <future>
#include <map>

namespace gr::gpudsp {
namespace {

// More taps than this, over all channels, take too long to prepare between two calls.
constexpr std::size_t max_quick_taps = 1 << 14;

// The stock block's forms: a dict with the key "freq", or any pair. Also a bare number.
double frequency_in(const pmt::pmt_t& message)
{
    const auto value =
        runtime::number(runtime::is_proper_dict(message) ? runtime::field(message, "freq")
                        : pmt::is_pair(message)          ? pmt::cdr(message)
                                                         : message);
    require(
        value.has_value(), "the message", pmt::write_string(message), "hold a frequency");
    return *value;
}

int channel_in(const pmt::pmt_t& message, int channels)
{
    const pmt::pmt_t index = runtime::field(message, "index");
    require(pmt::is_integer(index),
            "the message",
            pmt::write_string(message),
            "be a dict with a whole number as its index");
    return require_range("index", pmt::to_long(index), 0, channels - 1);
}

using centers_by_channel = std::map<int, double>;

//! A filter with centres: their changes, their tags, and the message port `freq`.
template <class Interface, class Tap>
class translating_filter : public Interface
{
public:
    translating_filter(const std::string& name,
                       const fir_settings& settings,
                       const std::string& device)
        : Interface(name, settings.block_format(), device),
          d_filter(this->compute_device(), settings),
          d_tagged(settings.center_freqs)
    {
        runtime::on_message(
            *this, this->d_logger, "freq", [this](const pmt::pmt_t& message) {
                handle_message(message);
            });
        for (const double center : d_tagged)
            warn_if_aliased(center, settings.sampling_freq);
    }

    void set_taps(const std::vector<Tap>& taps) override { d_filter.set_taps(taps); }
    std::vector<Tap> taps() const override { return d_filter.taps<Tap>(); }

    void enqueue(const chunk& chunk) override { d_filter.enqueue(chunk); }

protected:
    void retune(const centers_by_channel& centers)
    {
        d_filter.change([&](fir_settings& next) {
            for (const auto& [channel, center] : centers) {
                next.center_freqs[channel] = center;
                warn_if_aliased(center, next.sampling_freq);
            }
        });
    }

    fir_stream d_filter;

private:
    void begin_stream(bool /*resumed*/) override { d_filter.reset(); }

    std::size_t begin_call(std::size_t items) override
    {
        if (d_filter.refresh())
            tag_change(d_filter.settings().center_freqs);
        return items;
    }

    // An rx_freq tag leaves with its output's centre. A vector has no single one, so
    // there the tag keeps the input's.
    bool forward_tag(tag_t& tag, int /*input*/, int output) override
    {
        const fir_settings& now = d_filter.settings();
        if (const auto hertz = runtime::number_in(tag, runtime::rx().freq);
            hertz && !now.vector_output)
            tag.value = pmt::from_double(*hertz + now.center_freqs[output]);
        return true;
    }

    // The stock block tags every change, even of taps. A bank tags only retuned ports.
    void tag_change(const std::vector<double>& centers)
    {
        const auto tag = [this](unsigned output, const pmt::pmt_t& value) {
            const std::uint64_t next = this->nitems_written(output);
            this->add_item_tag(output, next, d_freq_key, value, this->alias_pmt());
        };
        if (!d_filter.settings().vector_output) {
            for (std::size_t c = 0; c < centers.size(); ++c)
                if (centers.size() == 1 || centers[c] != d_tagged[c])
                    tag(c, pmt::from_double(centers[c]));
        } else if (centers != d_tagged) {
            tag(0, runtime::to_pmt(centers));
        }
        d_tagged = centers;
    }

    void handle_message(const pmt::pmt_t& message)
    {
        constexpr bool is_bank = std::is_same_v<Interface, channel_bank_ccf>;
        const fir_settings& now = d_filter.settings();
        const double center = frequency_in(message);
        const int channel =
            is_bank ? channel_in(message, static_cast<int>(now.channels())) : 0;

        const std::lock_guard lock(d_pending_mutex);
        if (!d_is_retuning && (now.channels() * now.taps.size() <= max_quick_taps ||
                               this->nitems_written(0) == 0))
            return retune({ { channel, center } });
        d_pending[channel] = center;
        if (!d_is_retuning)
            d_worker = std::async(std::launch::async, [this] { retune_in_background(); });
        d_is_retuning = true;
    }

    // Messages that come during one retune share the next.
    void retune_in_background()
    {
        const dev::exit_gate passing;
        std::unique_lock lock(d_pending_mutex);
        while (!d_pending.empty() && !dev::exit_gate::is_closed()) {
            const centers_by_channel centers = std::exchange(d_pending, {});
            lock.unlock();
            try {
                retune(centers);
            } catch (const std::exception& problem) {
                this->d_logger->error("could not retune: {}", problem.what());
            }
            lock.lock();
        }
        d_is_retuning = false;
    }

    void warn_if_aliased(double center, double sampling_freq)
    {
        if (std::isfinite(center) && std::abs(center) > sampling_freq / 2)
            this->d_logger->warn(
                "a centre of {} Hz is beyond half the sample rate of {}, and "
                "aliases; it is an offset from the input's centre",
                center,
                sampling_freq);
    }

    const pmt::pmt_t d_freq_key = pmt::intern("freq");
    std::vector<double> d_tagged; //!< The centres last sent in the outputs' tags.

    std::mutex d_pending_mutex;
    centers_by_channel d_pending;
    bool d_is_retuning = false;
    std::future<void> d_worker; // Last, so it is joined first.
};

template <class Interface, class Tap>
class freq_xlating_impl final : public translating_filter<Interface, Tap>
{
public:
    using translating_filter<Interface, Tap>::translating_filter;

    void set_center_freq(double center_freq) override
    {
        this->retune({ { 0, center_freq } });
    }
    double center_freq() const override
    {
        return this->d_filter.latest().center_freqs[0];
    }
};

class channel_bank_impl final : public translating_filter<channel_bank_ccf, float>
{
public:
    using translating_filter::translating_filter;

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
        require_same_count("center_freqs", center_freqs.size(), d_channels);
        centers_by_channel all;
        for (int channel = 0; channel < d_channels; ++channel)
            all[channel] = center_freqs[channel];
        retune(all);
    }

    std::vector<double> center_freqs() const override
    {
        return d_filter.latest().center_freqs;
    }

private:
    const int d_channels = static_cast<int>(d_filter.settings().channels());
};

} // namespace

channel_bank_ccf::sptr channel_bank_ccf::make(int decimation,
                                              const std::vector<float>& taps,
                                              const std::vector<double>& center_freqs,
                                              double sampling_freq,
                                              bool vector_output,
                                              const std::string& device)
{
    require_range("the number of center_freqs", center_freqs.size(), 1, max_channels);
    auto settings = fir_settings::of<gr_complex, gr_complex>(taps, 1, decimation);
    settings.center_freqs = center_freqs;
    settings.sampling_freq = sampling_freq;
    settings.vector_output = vector_output;
    return gnuradio::make_block_sptr<channel_bank_impl>(
        "gpudsp_channel_bank", settings, device);
}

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
    return gnuradio::make_block_sptr<freq_xlating_impl<freq_xlating_fir_filter, TAP_T>>(
        "gpudsp_freq_xlating_fir_filter", settings, device);
}

template class freq_xlating_fir_filter<gr_complex, gr_complex, gr_complex>;
template class freq_xlating_fir_filter<gr_complex, gr_complex, float>;
template class freq_xlating_fir_filter<float, gr_complex, gr_complex>;
template class freq_xlating_fir_filter<float, gr_complex, float>;
template class freq_xlating_fir_filter<std::int16_t, gr_complex, gr_complex>;
template class freq_xlating_fir_filter<std::int16_t, gr_complex, float>;

} // namespace gr::gpudsp
