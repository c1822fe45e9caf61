// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/rearrange.h"
#include "array/sums.h"
#include "fft/fft.h"
#include "fft/windows.h"
#include "runtime/frame_cutter.h"
#include "runtime/peer.h"
#include "runtime/radio_tags.h"
#include "runtime/unlock_loss.h"
#include <gnuradio/gpudsp/power_spectrum.h>
#include <numeric>

namespace gr::gpudsp {

GPUDSP_VECTORIZE static void add_powers(const iq* bins, int size, double* sums)
{
    for (int bin = 0; bin < size; ++bin)
        sums[bin] += norm(bins[bin]);
}

void run_on_cpu(const grid_job<power_sum>& grid)
{
    const power_sum& job = grid.each;
    double *const sums = job.unfinished, *const end = sums + job.size;
    float* row = job.rows;
    for (int s = 0; s < job.spectra; ++s) {
        add_powers(job.bins + s * job.size, job.size, sums);
        if ((job.begun + s + 1) % job.average == 0) {
            row = std::rotate_copy(sums, end - job.size / 2, end, row);
            std::fill(sums, end, 0.0);
        }
    }
}

namespace {

constexpr double rate_not_given = 1;
constexpr int round_points = 1 << 18; // A round of kernels covers about one chunk.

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
    //! \p window is scaled so that the sum of a row's spectra is their mean.
    power_spectrum_impl(const stream_format& format,
                        const std::vector<float>& window,
                        double samp_rate,
                        double center_freq,
                        const std::string& device)
        : power_spectrum("gpudsp_power_spectrum", format, device),
          d_size(static_cast<int>(window.size())),
          d_hop(d_size - static_cast<int>(format.history)),
          d_round(compute_device().is_host() ? 1 : divide_up(round_points, d_size)),
          d_window(compute_device(), window),
          d_rows(compute_device(), d_round > 1 && d_hop < d_size ? d_round * d_size : 0),
          d_bins(compute_device(), d_round * d_size),
          d_sums(dev::array<double>::zeros(compute_device(), d_size)),
          d_fft(make_fft(compute_device(), { d_size, true, d_round, true })),
          d_noise_bandwidth(noise_bandwidth_of(window)),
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
        const int average = static_cast<int>(format().step) / d_hop;
        const std::size_t total = chunk.out[0] ? chunk.items / d_hop : 0;
        for (std::size_t done = 0; done < total; done += d_round) {
            const std::size_t count = std::min(d_round, total - done);
            const auto* in = chunk.input<iq>() + done * d_hop - format().history;
            if (count > 1 && d_hop < d_size) { // The transform takes rows end to end.
                const row_copy copy{ in, d_rows.data(), d_hop, d_size };
                for_each(copy, count, d_size, chunk.stream);
                in = d_rows.data();
            }
            d_fft->run({ in, d_bins.data(), count, d_window.data() }, chunk.stream);
            const int spectra = count, begun = done % average;
            float* out = chunk.output<float>() + done / average * d_size;
            const power_sum sum{ d_bins.data(), d_size, spectra,      average,
                                 begun,         out,    d_sums.data() };
            for_each(sum, divide_up(begun + spectra, average), d_size, chunk.stream);
        }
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
            items = std::min<std::size_t>(items, shared - first);
        const bool is_retuned = d_is_retuned.exchange(false);
        if (is_retuned)
            d_clock.center_freq = d_center_freq;
        get_tags_in_window(d_tags, 0, 0, items);
        check_rate_tags();
        if (first < shared) {
            fill_history();
            return items;
        }

        const auto row_of = [&](std::uint64_t item) { return (item - shared) / step; };
        std::optional<std::uint64_t> changed_row;
        if (is_retuned || first == shared)
            changed_row = row_of(first);

        // A row is tagged once, after all input tags within it are read.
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
    void fill_history()
    {
        for (tag_t& tag : d_tags) {
            note(tag);
            tag.offset = 0;
            runtime::scale_rate(tag, 1, format().step);
            if (tag_propagation_policy() == TPP_CUSTOM)
                add_item_tag(0, tag);
        }
        discard_call();
    }

    /*
     * A stock decimator or translating filter passes the radio's tags on unchanged. The
     * first rx_rate shows that. If it agrees, a later one is a real change of rate.
     */
    void check_rate_tags()
    {
        for (const tag_t& tag : d_tags) {
            const auto rate = runtime::number_in(tag, runtime::rx().rate);
            if (d_tags_are_stale.has_value() || !(rate > 0))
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
        set_field(frame, "average", pmt::from_long(std::max<long>(1, spectra)));
        if (format().history > 0)
            set_field(frame, "row_samples", pmt::from_uint64(format().step));
        set_field(frame, "sample_start", pmt::from_uint64(d_first_sample + sample));
        pmt::pmt_t rows = runtime::axis{ "time", "s", 0, spectra / bin_width }.to_pmt();
        const double lowest = d_clock.center_freq - negative_bins * bin_width;
        pmt::pmt_t bins = runtime::axis{ "frequency", "Hz", lowest, bin_width }.to_pmt();
        const auto span = static_cast<double>(format().step + format().history);
        runtime::set_real(rows, "resolution", span / d_clock.rate);
        runtime::set_real(bins, "resolution", d_noise_bandwidth * bin_width);
        set_field(frame, "row_axis", rows);
        set_field(frame, "col_axis", bins);
        if (const auto time = d_clock.time_at(sample))
            set_field(frame, "rx_time", time->to_pmt());
        add_item_tag(0, row, runtime::frame_key(), frame, alias_pmt());
    }

    const int d_size, d_hop;
    const std::size_t d_round; //!< Spectra at a time. On the CPU, one stays in the cache.
    const dev::array<float> d_window;
    const dev::array<iq> d_rows, d_bins;
    const dev::array<double> d_sums;
    const std::unique_ptr<fft_engine> d_fft;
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
    auto format = stream_format::decimating(
        sizeof(gr_complex), fft_size * sizeof(float), (fft_size - shared) * average);
    format.history = format.memory = shared;

    std::vector<float> weights = window_of(window, fft_size);
    const double gain =
        std::accumulate(weights.begin(), weights.end(), 0.0) * std::sqrt(average);
    for (float& weight : weights)
        weight = static_cast<float>(weight / gain);
    return gnuradio::make_block_sptr<power_spectrum_impl>(
        format, weights, samp_rate, center_freq, device);
}

} // namespace gr::gpudsp
