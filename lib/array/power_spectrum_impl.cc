// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/spectrum.h"
#include "fft/windows.h"
#include "runtime/frame_cutter.h"
#include "runtime/items_offered.h"
#include "runtime/peer.h"
#include "runtime/stream_clock.h"
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/power_spectrum.h>
#include <numeric>

namespace gr::gpudsp {
namespace {

constexpr double rate_not_given = 1;

//! In bins.
double noise_bandwidth_of(const std::vector<float>& window)
{
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    return std::inner_product(window.begin(), window.end(), window.begin(), 0.0) *
           static_cast<double>(window.size()) / (sum * sum);
}

class power_spectrum_impl final : public power_spectrum
{
public:
    power_spectrum_impl(const spectrum_design& design,
                        int size,
                        double samp_rate,
                        double center_freq,
                        const std::string& device)
        : power_spectrum("gpudsp_power_spectrum", design.format(), device),
          d_spectrum(make_spectrum(compute_device(), design)),
          d_size(size),
          d_noise_bandwidth(noise_bandwidth_of(design.window)),
          d_samp_rate(samp_rate)
    {
        set_center_freq(center_freq);
        runtime::peer::of(*this)->before_restart = [this] {
            d_last_run = runtime::items_offered(*this);
        };
    }

    void set_center_freq(double center_freq) final
    {
        d_center_freq = require_finite("center_freq", center_freq);
        d_is_retuned = true;
    }

    void enqueue(const chunk& chunk) override
    {
        if (chunk.history < format().history)
            throw std::runtime_error(
                "overlap needs a history, which the input's custom buffer lacks");
        d_spectrum->enqueue(chunk);
    }

private:
    void begin_stream(bool resumed) override
    {
        d_clock.time.reset();
        d_first_sample = resumed ? d_first_sample + d_last_run : 0;
        if (!resumed) {
            d_clock = { d_samp_rate, d_center_freq, {}, 0 };
            d_tags_are_stale.reset();
        }
    }

    std::size_t begin_call(std::size_t items) override
    {
        const std::uint64_t first = nitems_read(0), step = format().step;
        const std::uint64_t shared = format().history;
        if (first < shared)
            return fill_history(std::min<std::size_t>(items, shared - first));

        const auto row_of = [&](std::uint64_t item) { return (item - shared) / step; };
        std::optional<std::uint64_t> changed_row;
        if (d_is_retuned.exchange(false)) {
            d_clock.center_freq = d_center_freq;
            changed_row = row_of(first);
        }
        if (first == shared)
            changed_row = 0;

        // A row is tagged once, after all input tags within it are read.
        get_tags_in_window(d_tags, 0, 0, items);
        check_rate_tags();
        for (const tag_t& tag : d_tags) {
            if (changed_row && *changed_row != row_of(tag.offset))
                tag_row(*std::exchange(changed_row, std::nullopt));
            if (note(tag))
                changed_row = row_of(tag.offset);
        }
        if (changed_row)
            tag_row(*changed_row);
        return items;
    }

    bool note(const tag_t& tag)
    {
        const bool applies =
            d_tags_are_stale != true || pmt::eq(tag.key, runtime::rx().time);
        return applies && d_clock.note(tag);
    }

    // The first items are only the first row's history, so that no row holds zeros.
    std::size_t fill_history(std::size_t items)
    {
        if (d_is_retuned.exchange(false))
            d_clock.center_freq = d_center_freq;
        get_tags_in_window(d_tags, 0, 0, items);
        check_rate_tags();
        for (tag_t& tag : d_tags) {
            note(tag);
            tag.offset = 0;
            if (const auto rate = runtime::number(tag.value);
                rate && pmt::eq(tag.key, runtime::rx().rate))
                tag.value = pmt::from_double(*rate / static_cast<double>(format().step));
            if (tag_propagation_policy() == TPP_CUSTOM)
                add_item_tag(0, tag);
        }
        discard_call();
        return items;
    }

    /*
     * A stock decimator or translating filter passes the radio's tags on unchanged. The
     * first rx_rate shows that. If it agrees, a later one is a real change of rate.
     */
    void check_rate_tags()
    {
        for (const tag_t& tag : d_tags) {
            const auto rate = runtime::number(tag.value);
            if (d_tags_are_stale.has_value() || !(rate > 0) ||
                !pmt::eq(tag.key, runtime::rx().rate))
                continue;
            d_tags_are_stale =
                d_samp_rate != rate_not_given && std::abs(*rate / d_samp_rate - 1) > 0.01;
            if (!*d_tags_are_stale)
                return;
            d_clock.center_freq = d_center_freq;
            d_logger->warn(
                "the rx_rate tag says {} but samp_rate is {}, as behind a stock "
                "decimator; ignoring the rx_rate and rx_freq tags",
                *rate,
                d_samp_rate);
        }
    }

    void tag_row(std::uint64_t row)
    {
        using runtime::set_field;
        const std::uint64_t sample = row * format().step;
        const double bin_width = d_clock.rate / d_size;
        const int negative_bins = d_size / 2;
        pmt::pmt_t frame = pmt::make_dict();
        // Detectors take `average` for the looks, so overlapping spectra count only as
        // often as they would fit end to end.
        const double spectra = static_cast<double>(format().step) / d_size;
        set_field(
            frame, "average", pmt::from_long(std::max(1L, static_cast<long>(spectra))));
        if (format().history > 0)
            set_field(frame, "row_samples", pmt::from_uint64(format().step));
        set_field(frame, "sample_start", pmt::from_uint64(d_first_sample + sample));
        pmt::pmt_t rows = runtime::axis{ "time", "s", 0, spectra / bin_width }.to_pmt();
        pmt::pmt_t bins = runtime::axis{ "frequency",
                                         "Hz",
                                         d_clock.center_freq - negative_bins * bin_width,
                                         bin_width }
                              .to_pmt();
        const auto span = static_cast<double>(format().step + format().history);
        set_field(rows, "resolution", pmt::from_double(span / d_clock.rate));
        set_field(bins, "resolution", pmt::from_double(d_noise_bandwidth * bin_width));
        set_field(frame, "row_axis", rows);
        set_field(frame, "col_axis", bins);
        if (const auto time = d_clock.time_at(sample))
            set_field(frame, "rx_time", time->to_pmt());
        add_item_tag(0, row, runtime::frame_key(), frame, alias_pmt());
    }

    const std::unique_ptr<operation> d_spectrum;
    const int d_size;
    const double d_noise_bandwidth, d_samp_rate;
    std::uint64_t d_first_sample = 0, d_last_run = 0; //!< To count on after unlock().
    std::atomic<double> d_center_freq{ 0 };
    std::atomic<bool> d_is_retuned{ false };
    runtime::stream_clock d_clock;
    std::optional<bool> d_tags_are_stale; //!< Unknown until the first rx_rate.
    std::vector<tag_t> d_tags;
};

} // namespace

power_spectrum::sptr power_spectrum::make(int fft_size,
                                          int average,
                                          fft::window::win_type window,
                                          double samp_rate,
                                          double center_freq,
                                          const std::string& device,
                                          double overlap)
{
    require_range("fft_size", fft_size, 4, 1 << 22);
    require_range("average", average, 1, std::min(max_looks, (1 << 26) / fft_size));
    require_positive("samp_rate", samp_rate);
    require(overlap >= 0 && overlap < 1, "overlap", overlap, "be from 0 to below 1");

    const auto shared =
        std::min<std::size_t>(std::lround(overlap * fft_size), fft_size - 1);
    spectrum_design design{ window_of(window, fft_size), average, shared };
    const double gain = std::accumulate(design.window.begin(), design.window.end(), 0.0) *
                        std::sqrt(average);
    for (float& weight : design.window)
        weight = static_cast<float>(weight / gain);
    return gnuradio::make_block_sptr<power_spectrum_impl>(
        design, fft_size, samp_rate, center_freq, device);
}

} // namespace gr::gpudsp
