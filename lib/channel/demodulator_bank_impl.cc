// SPDX-License-Identifier: GPL-3.0-or-later

// The audio lags the input by `delay_hops`, so that the squelch knows what is coming. At
// the end of a stream, hops of zeros push the rest out.

#include "arguments.h"
#include "channel/channel_jobs.h"
#include "device/mirrored.h"
#include "runtime/peer.h"
#include "runtime/radio_tags.h"
#include <gnuradio/filter/firdes.h>
#include <gnuradio/gpudsp/demodulator_bank.h>
#include <deque>

namespace gr::gpudsp {
namespace {

using namespace channel;
using runtime::set_field, runtime::set_real;

constexpr double hop_seconds = 5e-3, lag_seconds = 0.5e-3, hysteresis_db = 3;
constexpr std::int64_t origin = 256; // The stream's first hop, and the most in one pass.

stream_format format_of(const demodulator_settings& s)
{
    const int channels = require_range("channels", s.channels, 1, 1 << 16);
    require_within("audio_rate", s.audio_rate, 1e3, 1e7);
    const double ratio = require_positive("channel_rate", s.channel_rate) / s.audio_rate;
    require(ratio < 1024.5 && std::abs(std::round(ratio) / ratio - 1) < 1e-9,
            "audio_rate",
            s.audio_rate,
            fmt::format("be channel_rate ({}) over a whole number up to 1024",
                        s.channel_rate));
    require(s.channel_rate * channels <= 2e9,
            "channels times channel_rate",
            s.channel_rate * channels,
            "be at most 2e9");
    require(s.mode.size() == 1 || s.mode.size() == static_cast<std::size_t>(channels),
            "the length of mode",
            s.mode.size(),
            "be 1 or channels");
    require_within("squelch_db", s.squelch_db.value_or(0), 0, 50);
    const double tau = s.tau.value_or(0), hertz = s.max_dev.value_or(1);
    require(tau >= 0 && tau <= 0.01, "tau", tau, "be from 0 to 0.01 seconds");
    require(hertz >= 1 && hertz <= 1e9, "max_dev", hertz, "be from 1 to 1e9 Hz");

    auto format = stream_format::decimating(
        channels * sizeof(gr_complex), channels * sizeof(float), std::lround(ratio));
    format.step *= round_up(std::lround(hop_seconds * s.audio_rate), group);
    format.takes_tail = true;
    format.efficient_items = 2 * format.step;
    return format;
}

//! A mode's low-pass with no delay, its de-emphasis and its gain, for a group at once.
//! Puts the taps in \p table.
mode_filter design_filter(dev::device& device,
                          const demodulator_settings& s,
                          modulation mode,
                          dev::array<tap_row>& table)
{
    const int down = static_cast<int>(std::lround(s.channel_rate / s.audio_rate));
    const bool is_am = mode == modulation::am, is_wide = mode == modulation::wfm;
    const double rate = s.channel_rate, audio = rate / down;
    const double pass = std::min(0.4 * audio, is_wide ? 15e3 : audio);
    const double stop = std::min(0.599 * audio, is_wide ? 19e3 : audio); // The pilot.
    const double gain =
        is_am ? 1 : rate / (2 * M_PI * s.max_dev.value_or(is_wide ? 75e3 : 5e3));
    std::vector<float> taps =
        filter::firdes::low_pass(gain, rate, (pass + stop) / 2, 0.75 * (stop - pass));
    const auto ahead = static_cast<int>(taps.size() / 2);

    if (const double tau = is_am ? 0 : s.tau.value_or(is_wide ? 75e-6 : 0); tau > 0) {
        taps.resize(taps.size() + std::lround(9 * tau * rate));
        const double pole = std::exp(-1 / (tau * rate));
        double state = 0;
        for (float& tap : taps)
            tap = static_cast<float>(state = pole * state + (1 - pole) * tap);
    }
    const auto count = static_cast<int>(taps.size());
    std::vector<tap_row> rows(count + (group - 1) * down, tap_row{});
    for (int i = 0; i < group; ++i)
        for (int j = 0; j < count; ++j)
            rows[i * down + j].of[i] = taps[count - 1 - j];
    table = { device, rows };
    return { table.data(), static_cast<int>(rows.size()), count - 1 - ahead, is_am };
}

class demodulator_bank_impl final : public demodulator_bank
{
public:
    demodulator_bank_impl(const demodulator_settings& settings, const std::string& device)
        : demodulator_bank("gpudsp_demodulator_bank", format_of(settings), device),
          d_channels(settings.channels),
          d_audio_rate(settings.audio_rate)
    {
        message_port_register_out(d_activity);
        d_peer.lag = d_hop;

        std::map<modulation, mode_filter> designs;
        std::vector<mode_filter> filters;
        int past = 0;
        for (int c = 0; c < d_channels; ++c) {
            const modulation mode = settings.mode[c % settings.mode.size()];
            if (designs.count(mode) == 0)
                designs[mode] =
                    design_filter(compute_device(), settings, mode, d_taps[mode]);
            past = std::max(past, filters.emplace_back(designs[mode]).past);
        }
        d_filters = { compute_device(), filters };

        d_job.hop = d_hop;
        d_job.decimation = d_down;
        d_job.lag = static_cast<int>(std::ceil(lag_seconds * settings.channel_rate));
        if (settings.squelch_db) {
            d_job.open_snr = std::pow(10, *settings.squelch_db / 10);
            d_job.hold_snr = std::pow(10, (*settings.squelch_db - hysteresis_db) / 10);
        }
        const int hops = d_max_hops + delay_hops;
        d_job.baseband = allocate<float>(hops * d_hop + past);
        d_job.snr = allocate<float>(hops);
        d_job.carrier = allocate<float>(hops + window_hops);
        d_job.level = { d_levels.data(), d_max_hops - 1U, d_job.snr.cols };
        d_job.sums = allocate<moments>(d_max_hops + window_hops);
        d_job.earlier = allocate<iq>(d_job.lag).data;
        d_job.filters = d_filters.data();
        d_job.turns = allocate<float>(1).data;
        d_job.lowest = allocate<quietest>(1).data;
        d_job.latest = allocate<hop_span>(1).data;
    }

    std::size_t output_size(std::size_t items) const override
    {
        const std::int64_t hops = d_hops + divide_up(items, d_hop);
        const std::int64_t inputs = d_inputs + (d_is_flushing ? 0 : items);
        const std::int64_t ready = std::max<std::int64_t>(hops - delay_hops, 0) * d_hop;
        return std::min(ready, inputs) / d_down - d_outputs;
    }

    void enqueue(const chunk& chunk) override
    {
        if (d_hops == 0)
            for (const auto& memory : d_state)
                chunk.stream.zero(memory.data(), memory.bytes());
        d_job.in = chunk.input<iq>();
        float* out = chunk.output<float>();
        const auto run = [&](int rows, const auto& each) {
            for_each(each, rows, d_channels, chunk.stream);
        };
        for (std::size_t left = chunk.items; left > 0;) {
            // A pass ends where the ring of levels does.
            const std::int64_t heard = origin + d_hops - delay_hops;
            const std::size_t room = (d_max_hops - heard % d_max_hops) * d_hop;
            const int items = std::min(left, room);
            const int hops = divide_up(items, d_hop), made = output_size(items);
            d_job.first_hop = origin + d_hops;
            d_job.items = d_is_flushing ? 0 : items;
            run(hops, detect_job{ d_job });
            if (d_job.open_snr > 0 && !d_spikes.empty()) {
                if (d_job.is_retuned || d_hops == 0)
                    chunk.stream.upload(
                        d_job.turns, d_spikes.data(), sizeof(float) * d_channels);
                run(hops, line_job{ d_job });
                run(1, steady_job{ d_job });
                d_job.is_retuned = false;
            }
            run(hops, measure_job{ d_job });
            run(1, squelch_job{ d_job, hops });
            d_job.first_hop = std::max(heard, origin);
            run(divide_up(made, group), audio_job{ d_job, out, made });
            d_levels.download(chunk.stream, hops * d_channels, levels_of(heard));

            const std::size_t lag_bytes = d_job.lag * format().inputs[0];
            d_job.in += std::ptrdiff_t{ items } * d_channels;
            out += std::ptrdiff_t{ made } * d_channels;
            if (d_peer.is_last_call)
                chunk.stream.zero(d_job.earlier, lag_bytes);
            else
                chunk.stream.copy(
                    d_job.earlier, d_job.in - d_job.lag * d_channels, lag_bytes);
            d_hops += hops;
            d_inputs += d_job.items;
            d_outputs += made;
            left -= items;
        }
        d_is_flushing = d_peer.is_last_call;
        d_peer.repeats_call = d_is_flushing && d_outputs < d_inputs / d_down;
    }

private:
    struct transmission {
        std::int64_t begin = 0, hops = 0; //!< The channel is closed if it has no hops.
        double snr_sum = 0;
        runtime::radio_time time;
    };

    template <class T>
    ring<T> allocate(int min_rows)
    {
        const unsigned count = next_power_of_two(min_rows);
        const std::size_t bytes = sizeof(T) * count * d_channels;
        dev::require_memory(compute_device(), bytes, "the channels' recent past");
        void* memory = d_state.emplace_back(compute_device(), bytes).data();
        return { static_cast<T*>(memory), count - 1, static_cast<unsigned>(d_channels) };
    }

    //! Where a hop's row begins in `d_levels`.
    std::size_t levels_of(std::int64_t hop) const
    {
        return hop % d_max_hops * d_channels;
    }

    void begin_stream(bool resumed) override
    {
        d_hops = d_inputs = d_outputs = d_tracked = 0;
        d_is_flushing = d_peer.repeats_call = false;
        d_transmissions.assign(d_channels, {});
        d_base = static_cast<std::int64_t>(items_before_unlock()) / d_down;
        if (!resumed) {
            d_clock = { d_audio_rate, 0, runtime::radio_time{} };
            d_time_tags.clear();
            d_spikes.clear();
        }
    }

    std::size_t begin_call(std::size_t items) override
    {
        items = std::min(items, static_cast<std::size_t>(d_max_hops) * d_hop);
        std::vector<tag_t> tags;
        get_tags_in_window(tags, 0, 0, items, d_spike_key);
        for (const tag_t& tag : tags) {
            if (const std::size_t at = tag.offset - nitems_read(0); at >= format().step)
                return round_down(at, format().step);
            if (pmt::is_f32vector(tag.value) &&
                pmt::length(tag.value) == d_job.sums.cols) {
                d_spikes = pmt::f32vector_elements(tag.value);
                d_job.is_retuned = true;
            }
        }
        return items;
    }

    bool forward_tag(tag_t& tag, int /*input*/, int /*output*/) override
    {
        if (pmt::eq(tag.key, runtime::rx().time))
            d_time_tags.emplace_back(tag).offset += d_base;
        return !pmt::eq(tag.key, d_spike_key);
    }

    void end_call() override
    {
        const int audio_hop = d_hop / d_down;
        for (; d_tracked < d_outputs;
             d_tracked = std::min(d_tracked + audio_hop, d_outputs)) {
            const std::uint64_t place = d_base + d_tracked;
            for (; !d_time_tags.empty() && d_time_tags.front().offset <= place;
                 d_time_tags.pop_front())
                d_clock.note(d_time_tags.front());
            const auto time = d_clock.time_at(place).value_or(runtime::radio_time{});
            const float* levels =
                d_levels.host() + levels_of(origin + d_tracked / audio_hop);
            for (int c = 0; c < d_channels; ++c) {
                transmission& each = d_transmissions[c];
                if (levels[c] > 0 && each.hops > 0) {
                    each.snr_sum += levels[c];
                    ++each.hops;
                } else if (levels[c] > 0) {
                    each = { d_tracked, 1, levels[c], time };
                    add_item_tag(0, d_tracked, d_start_key, describe(c));
                } else if (each.hops > 0) {
                    add_item_tag(0, d_tracked, d_end_key, finish(c));
                }
            }
        }
        if (d_is_flushing && !d_peer.repeats_call)
            for (int c = 0; c < d_channels; ++c)
                if (d_transmissions[c].hops > 0) // No sample follows to carry the tag.
                    add_item_tag(0, d_tracked - 1, d_end_key, finish(c));
    }

    void end_stream() override
    {
        for (int c = 0; c < d_channels; ++c)
            if (d_transmissions[c].hops > 0)
                finish(c);
    }

    pmt::pmt_t describe(int channel) const
    {
        const transmission& each = d_transmissions[channel];
        const std::int64_t count = d_tracked - each.begin;
        pmt::pmt_t dict = pmt::make_dict();
        set_field(dict, "channel", pmt::from_long(channel));
        set_field(dict, "sample_start", pmt::from_uint64(d_base + each.begin));
        set_field(dict, "sample_count", pmt::from_uint64(count));
        set_field(dict, "rx_time", each.time.to_pmt());
        set_real(dict, "duration", count / d_audio_rate);
        set_real(dict, "snr_db", 10 * std::log10(each.snr_sum / each.hops));
        return dict;
    }

    pmt::pmt_t finish(int channel)
    {
        pmt::pmt_t dict = describe(channel);
        d_transmissions[channel] = {};
        message_port_pub(d_activity, dict);
        return dict;
    }

    const pmt::pmt_t d_activity = pmt::intern("activity"),
                     d_spike_key = pmt::intern("dc_spike"),
                     d_start_key = pmt::intern("squelch_sob"),
                     d_end_key = pmt::intern("squelch_eob");
    runtime::peer& d_peer = *runtime::peer::of(*this);
    const int d_channels;
    const double d_audio_rate;
    const int d_down = format().decimation, d_hop = format().step;
    // A pass fills a GPU, or stays within a processor's cache.
    const int d_max_hops =
        std::min<int>(origin,
                      next_power_of_two((compute_device().is_host() ? 1 << 16 : 1 << 24) /
                                        (d_hop * d_channels)));

    std::map<modulation, dev::array<tap_row>> d_taps;
    dev::array<mode_filter> d_filters;
    std::vector<dev::array<char>> d_state; //!< The rings' memory.
    demodulation d_job{};
    const dev::mirrored<float> d_levels{ compute_device(),
                                         std::size_t(d_max_hops* d_channels) };
    std::vector<float> d_spikes; //!< As receiver_bank tags them.
    std::int64_t d_hops = 0, d_inputs = 0, d_outputs = 0;
    bool d_is_flushing = false;

    std::vector<transmission> d_transmissions;
    std::int64_t d_tracked = 0; //!< The outputs that they cover.
    std::int64_t d_base = 0;    //!< The outputs before the latest unlock().
    runtime::stream_clock d_clock;
    std::deque<tag_t> d_time_tags; //!< Those that the output has yet to reach.
};

} // namespace

demodulator_bank::sptr demodulator_bank::make(const demodulator_settings& settings,
                                              const std::string& device)
{
    return gnuradio::make_block_sptr<demodulator_bank_impl>(settings, device);
}

} // namespace gr::gpudsp
