// SPDX-License-Identifier: GPL-3.0-or-later

// Fast convolution. One long transform of each segment of the input serves all channels,
// and each channel takes its own bins through a short inverse transform.

#include "arguments.h"
#include "channel/bank_jobs.h"
#include "device/mirrored.h"
#include "fft/fft.h"
#include "filter/delay_line.h"
#include "runtime/message_base.h"
#include "runtime/peer.h"
#include "runtime/radio_tags.h"
#include <gnuradio/gpudsp/receiver_bank.h>

namespace gr::gpudsp {
namespace {

using namespace channel;

constexpr int max_channels = 16384, max_interpolation = 1024;
// In a segment: of the input, and of all channels together.
constexpr int max_input_points = 1 << 25, max_output_points = 1 << 26;
// A GPU takes 16 segments at once, or as many as keep it within these numbers of points.
constexpr std::size_t min_group_points = 1 << 21, max_group_points = 1 << 24;

// The filter is a sinc under a Kaiser window that reaches this far each way, in units of
// 1 / bandwidth.
constexpr double reach = 30;

//! The filter's fall to zero: the integral of the main lobe of the window's spectrum.
std::vector<float> skirt_from(double gain)
{
    const double beta = M_PI * reach * (stopband_edge - passband_edge);
    std::vector<double> areas{ 0 };
    for (int step = 0; step < skirt_steps; ++step) {
        const double x = (2 * step + 1.0) / skirt_steps - 1;
        const double root = beta * std::sqrt(1 - x * x);
        areas.push_back(areas.back() + std::sinh(root) / root);
    }
    std::vector<float> skirt(areas.size() + 1); // The last step is flat.
    for (std::size_t i = 0; i < areas.size(); ++i)
        skirt[i] = static_cast<float>(gain * (1 - areas[i] / areas.back()));
    return skirt;
}

std::vector<double> one_each(const std::vector<double>& bandwidths, std::size_t channels)
{
    require(bandwidths.size() == 1 || bandwidths.size() == channels,
            "the number of bandwidths",
            bandwidths.size(),
            fmt::format("be 1, or {} like that of center_freqs", channels));
    return bandwidths.size() == 1 ? std::vector(channels, bandwidths[0]) : bandwidths;
}

//! The rates and the segments. A period is `down` inputs, or `up` outputs.
struct bank_design {
    double samp_rate, channel_rate, narrowest;
    int channels, up = 1, down = 1;
    segmenting in, out;

    bank_design(double from, double to, double bandwidth, int count)
        : samp_rate(require_positive("samp_rate", from)),
          channel_rate(to),
          narrowest(require_positive("bandwidth", bandwidth)),
          channels(count)
    {
        find_ratio();
        // At least two thirds of a segment are of use.
        const double periods = reach / narrowest * samp_rate / down;
        const int max_size =
            std::min(max_input_points / down, max_output_points / (channels * up));
        const double wanted = std::exp2(std::ceil(std::log2(std::max(6 * periods, 4.0))));
        require(wanted <= max_size,
                "bandwidth",
                narrowest,
                fmt::format("be wider: {} channels at a ratio of {}/{} would need "
                            "transforms of {:.0f} and {:.0f} points",
                            channels,
                            up,
                            down,
                            wanted * down,
                            wanted * up));
        const int size = wanted, lag = std::ceil(periods), hop = size - 2 * lag;
        in = { size * down, hop * down, lag * down };
        out = { size * up, hop * up, lag * up };
    }

    void find_ratio()
    {
        const double ratio = samp_rate / channel_rate,
                     max_down = max_input_points / 256.0;
        require_within("channel_rate", channel_rate, samp_rate / max_down, samp_rate);
        double error = 1;
        for (int p = 1; p <= max_interpolation && p * ratio <= 16 * max_down; ++p)
            if (const double off = std::abs(std::round(p * ratio) / (p * ratio) - 1);
                off < error - 1e-13) {
                error = off;
                up = p;
                down = static_cast<int>(std::lround(p * ratio));
            }
        const auto nearest = fmt::format("{} ({}/{})", samp_rate * up / down, up, down);
        require(error < 1e-12,
                "channel_rate",
                channel_rate,
                "be a simpler fraction of samp_rate; the nearest is " + nearest);
    }

    stream_format format() const
    {
        auto format = stream_format::sync(sizeof(iq), channels * sizeof(iq));
        format.interpolation = up;
        format.decimation = down;
        format.step = in.hop;
        format.takes_tail = true;
        format.memory = 2 * in.lag;
        format.efficient_items = 2 * format.step;
        return format;
    }

    void check(double center_freq, double bandwidth) const
    {
        if (!(std::abs(center_freq) <= samp_rate / 2))
            refuse("center_freq",
                   center_freq,
                   fmt::format("be an offset within {} Hz of 0", samp_rate / 2));
        if (std::isnan(bandwidth) || bandwidth < narrowest ||
            bandwidth > 0.8 * channel_rate * (1 + 1e-12))
            refuse("bandwidth",
                   bandwidth,
                   fmt::format("be at most 0.8 channel_rate ({}), and no less than the "
                               "narrowest at construction",
                               0.8 * channel_rate));
    }

    tuning tune(double center_freq, double bandwidth) const
    {
        const double turns = center_freq / samp_rate, bin = turns * in.size;
        return { static_cast<std::uint64_t>(std::llround(turns * 0x1p63)) * 2,
                 static_cast<int>(std::lround(bin)),
                 static_cast<float>(bin - std::round(bin)),
                 static_cast<float>(samp_rate / in.size / bandwidth) };
    }
};

class receiver_bank_impl final : public receiver_bank
{
public:
    receiver_bank_impl(const bank_design& cut,
                       const std::vector<double>& center_freqs,
                       const std::vector<double>& bandwidths,
                       const std::string& device)
        : receiver_bank("gpudsp_receiver_bank", cut.format(), device), d_cut(cut)
    {
        if (const std::size_t rows = d_group * d_channels; !d_is_fused)
            d_inverse = make_fft(d_device, { d_out.size, false, rows, false, true });
        set_channels(center_freqs, bandwidths);
        begin_call(0);
        d_peer.lag = cut.in.lag;
        runtime::on_message(*this, d_logger, "freq", [this](const pmt::pmt_t& message) {
            handle_message(message);
        });
    }

    void set_channel(int index, double center_freq, double bandwidth) override
    {
        require_range("index", index, 0, d_cut.channels - 1);
        const std::lock_guard lock(d_mutex);
        const double width = bandwidth == 0 ? d_bandwidths[index] : bandwidth;
        d_cut.check(center_freq, width);
        d_center_freqs[index] = center_freq;
        d_bandwidths[index] = width;
        d_is_retuned = true;
    }

    void set_channels(const std::vector<double>& center_freqs,
                      const std::vector<double>& bandwidths) override
    {
        require_same_count("center_freqs", center_freqs.size(), d_cut.channels);
        std::vector<double> widths = one_each(bandwidths, d_cut.channels);
        for (int c = 0; c < d_cut.channels; ++c)
            d_cut.check(center_freqs[c], widths[c]);
        const std::lock_guard lock(d_mutex);
        d_center_freqs = center_freqs;
        d_bandwidths.swap(widths);
        d_is_retuned = true;
    }

    void follow_retunes(double center_freq) override
    {
        d_band_center = require_finite("center_freq", center_freq);
    }

    std::vector<double> center_freqs() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_center_freqs;
    }

    std::vector<double> bandwidths() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_bandwidths;
    }

    std::size_t output_size(std::size_t items) const override
    {
        return outputs_after(d_position + items, d_peer.is_last_call ? 0 : d_peer.lag) -
               outputs_after(d_position, d_peer.lag);
    }

    void enqueue(const chunk& chunk) override
    {
        if (std::exchange(d_needs_upload, false) || d_position == 0)
            d_tunings.upload(chunk.stream, d_cut.channels);

        const padded_input in(d_past, chunk);
        const int channels = d_cut.channels;
        iq *const work = d_work.data(), *const bins = d_bins.data();
        const tuning* tunings = d_tunings.data();
        auto* out = chunk.output<iq>();
        std::int64_t first = -2 * d_in.lag;
        int skipped = d_position == 0 ? d_out.lag : 0;
        for (std::size_t left = output_size(chunk.items); left > 0; skipped = 0) {
            const int count = std::min<std::size_t>(left, d_group * d_out.hop - skipped);
            const int segments = divide_up(count + skipped, d_out.hop);
            const int span = (segments - 1) * d_in.hop + d_in.size;
            const bool is_inside = first >= 0 && first + span <= in.size;
            if (!is_inside)
                for_each(join_input{ in, first, work }, 1, span, chunk.stream);
            const iq* from = is_inside ? in.fresh + first : work;
            d_forward->run({ from, bins, std::size_t(segments) }, chunk.stream);

            const grid spectra{ segments * channels, d_out.size, work };
            const grid vectors{ channels, count, out };
            const std::uint64_t start = d_position + first, hop = d_in.hop;
            receive({ spectra, bins, d_in.size, channels, tunings, d_skirt.data() },
                    { vectors, d_out, bins, skipped, tunings, start, hop },
                    chunk.stream);
            first += std::int64_t{ segments } * d_in.hop;
            out += std::ptrdiff_t{ count } * channels;
            left -= count;
        }
        d_past.append(chunk.stream, chunk.in[0], chunk.items * sizeof(iq));
        d_position += chunk.items;
    }

private:
    void begin_stream(bool /*resumed*/) override
    {
        d_position = d_muted_until = 0;
        d_past.clear();
        d_tagged_spikes.assign(d_cut.channels, 1);
    }

    std::size_t begin_call(std::size_t items) override
    {
        if (d_band_center && items > 0)
            items = follow_tags(items);
        const bool was_muted = std::exchange(d_is_muted, d_position < d_muted_until);
        if (d_is_retuned.exchange(false) || d_is_muted != was_muted)
            retune();
        return d_is_muted ? std::min(items, format().step) : items;
    }

    // A step that holds a retune belongs to neither frequency, and is muted.
    std::size_t follow_tags(std::size_t items)
    {
        std::vector<tag_t> tags;
        get_tags_in_window(tags, 0, 0, items, runtime::rx().rate);
        for (const tag_t& tag : tags) // A stock decimator leaves the radio's tags stale.
            d_tags_are_stale = runtime::number(tag.value) > 1.001 * d_cut.samp_rate;
        get_tags_in_window(tags, 0, 0, d_tags_are_stale ? 0 : items, runtime::rx().freq);
        for (const tag_t& tag : tags) {
            const auto freq = runtime::number(tag.value);
            const double shift = freq.value_or(NAN) - d_band_center.value_or(0);
            const std::size_t at = tag.offset - nitems_read(0);
            if (!std::isfinite(shift) || shift == d_shift)
                continue;
            if (at >= format().step)
                return round_down(at, format().step);
            d_shift = shift;
            d_is_retuned = true;
            d_muted_until = d_position + at == 0 ? 0 : d_position + at + d_peer.lag;
        }
        return items;
    }

    void retune()
    {
        constexpr tuning silent{ 0, 0, 0.5F, 1e3F }; // It passes no bin.
        std::fill_n(d_tunings.host(), d_cut.channels, silent);
        d_spikes.assign(d_cut.channels, 1);
        d_needs_upload = true;
        if (d_is_muted)
            return;
        int outside = 0;
        const std::lock_guard lock(d_mutex);
        for (int c = 0; c < d_cut.channels; ++c) {
            const double offset = d_center_freqs[c] - d_shift, width = d_bandwidths[c];
            if (std::abs(offset) > d_cut.samp_rate / 2)
                ++outside;
            else
                d_tunings.host()[c] = d_cut.tune(offset, width);
            if (std::abs(offset) < stopband_edge * width)
                d_spikes[c] = static_cast<float>(-offset / d_cut.channel_rate);
        }
        if (std::exchange(d_outside, outside) < outside)
            d_logger->warn("the retuned band lacks {} of the channels", outside);
    }

    void end_call() override
    {
        if (d_tagged_spikes == d_spikes)
            return;
        d_tagged_spikes = d_spikes;
        const pmt::pmt_t spikes = runtime::to_pmt(d_spikes);
        add_item_tag(0, nitems_written(0), pmt::intern("dc_spike"), spikes);
    }

    std::uint64_t outputs_after(std::uint64_t inputs, std::uint64_t lag) const
    {
        return (std::max(inputs, lag) - lag) * d_cut.up / d_cut.down;
    }

    void receive(gather_bins gather, mix_channels mix, dev::stream& stream) const
    {
        if (d_is_fused)
            return GPUDSP_BACKEND(d_device, void(), receive_on_cuda(gather, mix, stream));
        for_each(gather, gather.rows, gather.cols, stream);
        d_inverse->run({ d_work.data(), d_bins.data(), std::size_t(gather.rows) },
                       stream);
        for_each_transposed(mix, 1, mix.rows, mix.cols, stream);
    }

    void handle_message(const pmt::pmt_t& message)
    {
        const pmt::pmt_t index = runtime::field(message, "index"),
                         width = runtime::field(message, "bandwidth");
        const auto center = runtime::number(runtime::field(message, "freq"));
        const auto bandwidth = pmt::is_null(width) ? 0.0 : runtime::number(width);
        if (!pmt::is_integer(index) || !center || !bandwidth)
            refuse("the message",
                   pmt::write_string(message),
                   "be a dict of a whole index, a freq and optionally a bandwidth");
        set_channel(require_range("index", pmt::to_long(index), 0, d_cut.channels - 1),
                    *center,
                    *bandwidth);
    }

    const bank_design d_cut;
    runtime::peer& d_peer = *runtime::peer::of(*this);

    mutable std::mutex d_mutex; // For what the setter changes:
    std::vector<double> d_center_freqs, d_bandwidths;
    std::atomic<bool> d_is_retuned{ false };

    //! Where each channel has the input's zero, in turns per output. 1 is nowhere.
    std::vector<float> d_spikes, d_tagged_spikes;
    std::optional<double> d_band_center;
    double d_shift = 0; //!< Of the radio from there.
    std::uint64_t d_muted_until = 0;
    int d_outside = 0;
    bool d_needs_upload = false, d_is_muted = false, d_tags_are_stale = false;
    std::uint64_t d_position = 0; //!< Inputs so far.

    dev::device& d_device = compute_device();
    const segmenting d_in = d_cut.in, d_out = d_cut.out;
    const bool d_is_fused = GPUDSP_BACKEND(d_device, false, d_out.size == fused_size);
    const std::size_t d_channels = d_cut.channels;
    const std::size_t d_points =
        std::max(d_in.size, d_is_fused ? 0 : d_cut.channels* d_out.size);
    const std::size_t d_group = GPUDSP_BACKEND(
        d_device,
        1,
        rows_in(std::clamp(16 * d_points, min_group_points, max_group_points), d_points));
    const dev::array<iq> d_work{ d_device, d_group*d_points },
        d_bins{ d_device, d_work.size() };
    const dev::mirrored<tuning> d_tunings{ d_device, d_channels };
    const dev::array<float> d_skirt{ d_device, skirt_from(1.0 / d_in.size) };
    delay_line d_past{ d_device, format().memory * sizeof(iq) };
    const std::unique_ptr<fft_engine> d_forward =
        make_fft(d_device, { d_in.size, true, d_group, false, true, d_in.hop });
    std::unique_ptr<fft_engine> d_inverse; //!< Unless it is fused.
};

} // namespace

receiver_bank::sptr receiver_bank::make(double samp_rate,
                                        double channel_rate,
                                        const std::vector<double>& center_freqs,
                                        const std::vector<double>& bandwidths,
                                        const std::string& device)
{
    const int channels =
        require_range("the number of center_freqs", center_freqs.size(), 1, max_channels);
    const std::vector<double> widths = one_each(bandwidths, channels);
    const double narrowest = *std::min_element(widths.begin(), widths.end());
    const bank_design cut(samp_rate, channel_rate, narrowest, channels);
    return gnuradio::make_block_sptr<receiver_bank_impl>(
        cut, center_freqs, widths, device);
}

} // namespace gr::gpudsp
