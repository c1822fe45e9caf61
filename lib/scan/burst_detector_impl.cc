// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/cfar_factor.h"
#include "detect/negative_watch.h"
#include "detect/spectrum_scale.h"
#include "device/exit_gate.h"
#include "runtime/handover.h"
#include "scan/burst_tracker.h"
#include "scan/noise_model.h"
#include "scan/seeder.h"
#include <gnuradio/gpudsp/burst_detector.h>
#include <future>

namespace gr::gpudsp {
namespace {

using namespace scan;
using runtime::set_field, runtime::set_real;

stream_format format_of(std::size_t bins)
{
    stream_format format;
    format.inputs = { bins * sizeof(float) };
    format.frames = framing::drop_short; // Of one row each, so none is ever short.
    return format;
}

resolution resolution_of(const spectrum_scale& scale, const burst_settings& settings)
{
    resolution result;
    result.bins = settings.bins;
    result.looks = settings.looks > 0 ? settings.looks : scale.average.value_or(1);
    result.span = scale.row_span;
    result.noise_bandwidth = scale.noise_bandwidth;
    result.has_zero = scale.average.has_value();
    // Unless it is told the rate, power_spectrum takes it for 1.
    if (result.has_zero && scale.row_seconds > 0 &&
        scale.frequency.step * settings.bins > 1.5) {
        result.row_seconds = scale.row_seconds;
        result.bin_hertz = scale.frequency.step;
    }
    return result;
}

// Without the radio's time, it counts from the start of the stream.
runtime::radio_time time_at(double row, const spectrum_scale& scale)
{
    const double first_row =
        static_cast<double>(scale.sample_start) / static_cast<double>(scale.row_samples);
    return scale.time.value_or(runtime::radio_time{} + first_row * scale.row_seconds) +
           row * scale.row_seconds;
}

pmt::pmt_t message_for(const track& found, const spectrum_scale& scale)
{
    const auto row_samples = static_cast<double>(scale.row_samples);
    const double start = std::round(found.start * row_samples);
    const double count = std::max(std::round(found.end * row_samples) - start, 1.0);
    const curve& spectrum = found.spectrum;
    const double lower = spectrum.quantile(0.005), upper = spectrum.quantile(0.995);
    const double power = spectrum.sum() / (found.length() * scale.noise_bandwidth);

    pmt::pmt_t message = pmt::make_dict();
    const std::uint64_t first = scale.sample_start + std::llround(start);
    set_field(message, "sample_start", pmt::from_uint64(first));
    set_field(message, "sample_count", pmt::from_uint64(std::llround(count)));
    set_field(message, "rx_time", time_at(start / row_samples, scale).to_pmt());
    set_real(message, "duration", count / row_samples * scale.row_seconds);
    set_real(message, "freq_lower", scale.frequency.at(lower));
    set_real(message, "freq_upper", scale.frequency.at(upper));
    set_real(message, "snr_db", 10 * std::log10(double{ found.peak }));
    set_real(message, "frequency", scale.frequency.at(spectrum.centre()));
    set_real(message, "bandwidth", (upper - lower) * scale.frequency.step);
    set_real(message, "power_db", 10 * std::log10(power));
    set_field(message, "kind", pmt::intern(found.is_carrier ? "carrier" : "burst"));
    return message;
}

pmt::pmt_t message_for(std::vector<float> floor, float gain, const spectrum_scale& scale)
{
    const float hertz = scale.noise_bandwidth * scale.frequency.step;
    for (float& bin : floor)
        bin = bin * gain / hertz;
    pmt::pmt_t message = pmt::make_dict();
    set_field(message, "col_axis", scale.frequency.to_pmt());
    set_field(message, "density", runtime::to_pmt(floor));
    return message;
}

//! Whether one of its cells holds ten times the whole band's noise.
bool is_dominant(const piece& signal, const spectrogram& block)
{
    return signal.quiet_peak > 10.0 * block.bins.size();
}

//! A strong signal that lifts the band while it is on is no change of gain.
bool explains_step(const std::vector<piece>& signals, const spectrogram& block, int row)
{
    return std::any_of(signals.begin(), signals.end(), [&](const piece& signal) {
        const range on = signal.rows;
        const bool is_at_an_end =
            on.size() < block.rows.size() && !on.widened(-2 * block.gap).holds(row);
        return is_dominant(signal, block) && on.widened(2 * block.gap).holds(row) &&
               (signal.overloads || is_at_an_end);
    });
}

//! What ignore() was last given.
struct exclusions {
    frequency_ranges ranges;
    double min_snr_db = -INFINITY;

    bool spare(const track& signal, const spectrum_scale& scale) const
    {
        const double centre = scale.frequency.at(signal.spectrum.centre());
        bool is_in = 10 * std::log10(double{ signal.peak }) >= min_snr_db;
        for (const auto& [low, high] : ranges)
            is_in = is_in && (centre < low || centre > high);
        return is_in || signal.is_sent;
    }
};

//! The steps of the search, for rows of one resolution.
struct method {
    spectrogram block;
    noise_model noise;
    seeder seeds;
    burst_tracker tracker;

    method(dev::device& device, const resolution& scale, const burst_settings& settings)
        : block(device, scale, settings.train, settings.max_gap),
          noise(block, settings.train, settings.relearn_rows),
          seeds(block, settings.pfa, settings.min_rows == 1),
          tracker(block, settings.min_rows)
    {
    }
};

class burst_detector_impl final : public burst_detector
{
public:
    burst_detector_impl(const burst_settings& settings, const std::string& device)
        : burst_detector("gpudsp_burst_detector", format_of(settings.bins), device),
          d_settings(settings)
    {
        for (const pmt::pmt_t& port : { d_bursts, d_active, d_floor })
            message_port_register_out(port);
    }

    void ignore(const frequency_ranges& ranges, double min_snr_db) override
    {
        require(!std::isnan(min_snr_db), "min_snr_db", min_snr_db, "be a number");
        for (const auto& [low, high] : ranges)
            require(low <= high, "a range", fmt::format("({}, {})", low, high), "rise");
        d_ignored.set({ ranges, min_snr_db });
    }
    std::uint64_t left_out() const override { return d_left_out; }

private:
    void begin_stream(bool /*resumed*/) override
    {
        d_search = {};
        d_method.reset();
        d_scale = {};
        d_left_out = d_row = d_crowded_blocks = 0;
    }

    void end_stream() override
    {
        if (const dev::exit_gate passing; !dev::exit_gate::is_closed())
            end_tuning();
        await_search();
    }

    // A frame tag begins a call of its own.
    std::size_t begin_call(std::size_t items) override
    {
        for (const tag_t& tag : frame_tags()) {
            if (tag.offset > nitems_read(0)) {
                items = std::min<std::size_t>(items, tag.offset - nitems_read(0));
                break;
            }
            if (const spectrum_scale next(tag.value, d_settings.bins);
                !d_method || !d_scale.continues_in(next, d_row))
                retune(next);
        }
        if (!d_method)
            retune({});
        if (d_row >= 0)
            return std::min<std::size_t>(items, d_method->block.room());
        items = std::min<std::size_t>(items, -d_row);
        d_row += static_cast<std::int64_t>(items);
        discard_call();
        return items;
    }

    void retune(const spectrum_scale& next)
    {
        end_tuning();
        const resolution cells = resolution_of(next, d_settings);
        // The first rows after a change still hold samples from before it.
        d_row = d_method ? -cells.span_rows() : 0;
        d_scale = next.after(-d_row);
        if (!d_method || !(d_method->block.scale == cells)) {
            await_search();
            d_method.emplace(compute_device(), cells, d_settings);
        }
    }

    void end_tuning()
    {
        if (std::exchange(d_row, 0) > 0)
            start_search(true);
    }

    void enqueue(const chunk& chunk) override
    {
        const auto rows = static_cast<int>(chunk.items);
        d_method->block.append(
            chunk.input<float>(), rows, d_negatives.flag(), chunk.stream);
        d_row += rows;
    }

    void end_call() override
    {
        d_negatives.report(*d_logger);
        if (d_method->block.room() == 0)
            start_search(false);
    }

    // A search takes longer than a radio can wait, so it has a thread of its own.
    void start_search(bool is_last)
    {
        await_search();
        d_method->block.turn(is_last);
        auto passing = std::make_unique<dev::exit_gate>(dev::exit_gate::holder::task);
        auto task = [this, scale = d_scale](auto /*passing*/) {
            compute_device().activate();
            if (d_method->noise.update())
                search(scale);
            const exclusions ignored = d_ignored.get();
            for (const track& each : d_method->tracker.end_block())
                if (ignored.spare(each, scale))
                    message_port_pub(d_bursts, message_for(each, scale));
                else
                    ++d_left_out;
            for (track* each : d_method->tracker.announce()) {
                each->is_sent = ignored.spare(*each, scale);
                if (each->is_sent)
                    message_port_pub(d_active,
                                     pmt::dict_add(message_for(*each, scale),
                                                   pmt::mp("is_on"),
                                                   pmt::PMT_T));
            }
        };
        d_search = std::async(std::launch::async, task, std::move(passing));
    }

    void await_search()
    {
        if (d_search.valid())
            d_search.get();
    }

    //! Adds the block's signals to their tracks, and tells of its noise.
    void search(const spectrum_scale& scale)
    {
        auto& [block, noise, seeds, tracker] = *d_method;
        auto [signals, count, cutoff] = seeds.search(noise.looks);
        if (!cutoff)
            tracker.follow(signals);
        join_pieces(block, signals);

        // A signal that clips, or splatters as badly, lifts the whole band.
        bool has_overload = false;
        for (piece& signal : signals)
            if ((is_dominant(signal, block) && noise.is_lifted(signal.rows)) ||
                tracker.continues_overload(signal)) {
                has_overload = signal.overloads = true;
                signal.peak = signal.quiet_peak;
            }
        if (has_overload)
            join_pieces(block, signals);
        tracker.extend(signals);

        const float gain = noise.gain[block.own.end - 1];
        if (!pmt::is_null(message_subscribers(d_floor)))
            message_port_pub(d_floor, message_for(noise.floor.values, gain, scale));
        const double start = time_at(block.first_row, scale) - runtime::radio_time{};
        for (const auto& [row, db] : noise.steps)
            if (block.own.holds(row) && !explains_step(signals, block, row)) {
                const double time = start + row * scale.row_seconds;
                d_logger->warn("the gain changed by {:+.1f} dB at {:.3f} s", db, time);
            }
        // Less and less often, since a crowded band stays so.
        d_crowded_blocks += cutoff ? 1 : 0;
        if (cutoff && d_crowded_blocks == next_power_of_two(d_crowded_blocks))
            d_logger->warn(
                "over {} signals at once after {:.3f} s: those with an SNR of up to "
                "{:.0f} dB are left out ({} times so far)",
                seeder::max_grown,
                start,
                10 * std::log10(*cutoff),
                d_crowded_blocks);
    }

    const pmt::pmt_t d_bursts = pmt::intern("bursts"), d_active = pmt::intern("active"),
                     d_floor = pmt::intern("floor");
    const burst_settings d_settings;
    runtime::setting<exclusions> d_ignored;
    std::atomic<std::uint64_t> d_left_out{ 0 };
    negative_watch d_negatives{ compute_device() };
    spectrum_scale d_scale; //!< Of the first row that is searched.
    std::int64_t d_row = 0; //!< The next, from that one. Those before it are skipped.
    std::int64_t d_crowded_blocks = 0;
    std::optional<method> d_method;
    std::future<void> d_search; //!< Last, so that it ends before the rest is destroyed.
};

} // namespace

burst_detector::sptr burst_detector::make(const burst_settings& settings,
                                          const std::string& device)
{
    constexpr int any = std::numeric_limits<int>::max() / 2;
    require_range("bins", settings.bins, 1, 1 << 22);
    require_range("train", settings.train, 1, max_cells / settings.bins);
    require_pfa(settings.pfa);
    require_range("looks", settings.looks, 0, max_looks);
    require_range("min_rows", settings.min_rows, 1, any);
    require_range("max_gap", settings.max_gap, 0, any);
    require_range("relearn_rows", settings.relearn_rows, 1, any);
    return gnuradio::make_block_sptr<burst_detector_impl>(settings, device);
}

} // namespace gr::gpudsp
