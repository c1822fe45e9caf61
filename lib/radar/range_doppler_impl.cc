// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/sums.h"
#include "detect/channels.h"
#include "device/for_each.h"
#include "radar/doppler_transform.h"
#include "radar/map_steps.h"
#include "radar/tuning.h"
#include "runtime/frame_cutter.h"
#include <gnuradio/block_detail.h>

namespace gr::gpudsp {
namespace {

void validate(const range_doppler_settings& settings)
{
    const int samples = settings.samples, pulses = settings.pulses;
    require_range("samples", samples, 1, doppler_transform::max_points);
    require_range("pulses", pulses, 1, doppler_transform::max_points);
    const int cells = require_frame("pulses", pulses, "samples", samples);
    require_frame(
        "channels", require_channels(settings.channels), "the cells of a map", cells);
    require_positive("samp_rate", settings.samp_rate);
    require_positive("center_freq", settings.center_freq);
    require_finite("range_offset", settings.range_offset);
    const double period = require_finite("period", settings.period);
    require(period == 0 || period >= 1, "period", period, "count samples, or be 0");
    const int fewest = settings.mti == mti_filter::none          ? 1
                       : settings.mti == mti_filter::three_pulse ? 3
                                                                 : 2;
    if (pulses < fewest)
        refuse("pulses", pulses, fmt::format("be at least {} for this mti", fewest));
}

stream_format format_of(const range_doppler_settings& settings)
{
    const int samples = settings.samples, channels = settings.channels;
    auto format = stream_format::framed(
        settings.pulses, samples * sizeof(iq), samples * sizeof(float));
    format.inputs.resize(channels, samples * sizeof(iq));
    format.optional_outputs = channels > 1;
    if (channels > 1)
        format.outputs.push_back(
            item_bytes<iq>("channels times samples", channels * samples));
    return format;
}

//! What distinguishes the two kinds of radar on the map's axes.
struct map_scale {
    double metres_per_column;
    double velocity_sign; //!< Of a phase that advances from pulse to pulse.
};

template <class Interface>
class range_doppler_impl final : public Interface
{
public:
    range_doppler_impl(const char* name,
                       const range_doppler_settings& settings,
                       const map_scale& scale,
                       range_compression ranges,
                       const std::string& device)
        : Interface(name, format_of(settings), device),
          d_ranges(std::move(ranges)),
          d_map(this->compute_device(), settings, d_ranges),
          d_sums(this->compute_device(),
                 settings.mti == mti_filter::mean ? d_map.max_frames * d_map.samples : 0),
          d_pulse_rate(settings.samp_rate /
                       (settings.period > 0 ? settings.period : settings.samples)),
          d_scale(scale),
          d_range_offset(settings.range_offset),
          d_tuning(settings.center_freq)
    {
    }

    void set_range_offset(double metres) override
    {
        d_range_offset = require_finite("range_offset", metres);
    }
    double range_offset() const override { return d_range_offset; }
    void set_center_freq(double hertz) override { d_tuning.set(hertz); }
    double center_freq() const override { return d_tuning.hertz(); }

    void enqueue(const chunk& chunk) override
    {
        const std::size_t frames = chunk.out[0] ? chunk.items / d_map.pulses : 0;
        for (std::size_t done = 0; done < frames; done += d_map.max_frames) {
            const int count = std::min<std::size_t>(d_map.max_frames, frames - done);
            const std::size_t first = done * d_map.pulses * d_map.samples;
            iq* values = d_map.channels > 1 && chunk.out[1]
                             ? chunk.output<iq>(1) + first * d_map.channels
                             : nullptr;
            for (int port = 0; port < d_map.channels; ++port) {
                compress(chunk.input<iq>(port) + first, count, chunk.stream);
                d_map.run(
                    count, chunk.output<float>() + first, chunk.stream, port, values);
            }
        }
    }

private:
    // Clutter goes first, before the rounding of a transform can spread it. The plain
    // mean also holds some of each mover, which the last step puts right.
    void compress(const iq* in, int frames, dev::stream& stream)
    {
        const int pulses = d_map.pulses, samples = d_map.samples, pitch = d_map.pitch;
        iq* sums = d_sums.size() > 0 ? d_sums.data() : nullptr;
        if (sums)
            run_job(
                integration_job{
                    &in->re, &sums->re, std::size_t(frames), pulses, 2 * samples },
                stream);
        iq *out = d_map.scratch.data(), *weights = as_iq(d_map.weights.data());
        const conditioning step{ in,   out,    pulses, samples, pitch, d_map.design.order,
                                 sums, weights };
        for_each(step, frames * pulses, pitch, stream);
        d_ranges.run(d_map.scratch.data(), d_map.rows.data(), frames, stream);
    }

    void begin_stream(bool resumed) override { d_frame = resumed ? d_frame : 0; }

    std::size_t begin_call(std::size_t items) override
    {
        auto tag = this->frame_tags().begin();
        const std::uint64_t first = this->nitems_read(0);
        this->get_tags_in_window(d_tuning.new_tags(), 0, 0, items, runtime::rx().freq);
        for (std::uint64_t row = first; row < first + items; row += d_map.pulses) {
            // A frame has the frequency of its middle row.
            d_tuning.follow_until(row + d_map.pulses / 2 + 1, *this->d_logger);
            pmt::pmt_t fields = pmt::PMT_NIL;
            for (; tag != this->frame_tags().end() && tag->offset == row; ++tag)
                fields = runtime::is_proper_dict(tag->value) ? tag->value : pmt::PMT_NIL;
            fields = described(fields);
            for (int port = 0; port < this->detail()->noutputs(); ++port)
                this->add_item_tag(
                    port, row, runtime::frame_key(), fields, this->alias_pmt());
        }
        d_tuning.follow_until(first + items, *this->d_logger);
        return items;
    }

    // begin_call() has replaced the frame tags. The channels' other tags are alike.
    bool forward_tag(tag_t& tag, int input, int /*output*/) override
    {
        return input == 0 && !pmt::eq(tag.key, runtime::frame_key());
    }

    pmt::pmt_t described(pmt::pmt_t frame)
    {
        using namespace runtime;
        d_frame = static_cast<long>(number(field(frame, "frame")).value_or(d_frame));
        set_field(frame, "frame", pmt::from_long(d_frame++));

        const double step = d_scale.velocity_sign * d_tuning.wavelength() * d_pulse_rate /
                            (2 * d_map.pulses);
        d_map.describe(frame, step, 0 - d_range_offset, d_scale.metres_per_column);
        if (d_map.channels > 1)
            set_field(frame, "looks", pmt::from_long(d_map.channels));
        return frame;
    }

    const range_compression d_ranges;
    const doppler_transform d_map;
    const dev::array<iq> d_sums;
    const double d_pulse_rate;
    const map_scale d_scale;
    std::atomic<double> d_range_offset;
    tuning d_tuning;
    long d_frame = 0; //!< The next one's number, unless its tag has one.
};

} // namespace

auto range_doppler_pulse::make(const range_doppler_settings& settings,
                               const std::vector<gr_complex>& reference,
                               const std::string& device) -> sptr
{
    validate(settings);
    const map_scale scale{ speed_of_light / (2 * settings.samp_rate), -1 };
    const auto ranges = matched_filter(dev::select(device), settings, reference);
    return gnuradio::make_block_sptr<range_doppler_impl<range_doppler_pulse>>(
        "gpudsp_range_doppler_pulse", settings, scale, ranges, device);
}

auto range_doppler_fmcw::make(const range_doppler_settings& settings,
                              double slope,
                              const std::string& device) -> sptr
{
    validate(settings);
    const double hertz_per_bin = settings.samp_rate / settings.samples;
    const map_scale scale{
        speed_of_light * hertz_per_bin / (2 * require_positive("slope", slope)), 1
    };
    const auto ranges = beat_spectrum(dev::select(device), settings);
    return gnuradio::make_block_sptr<range_doppler_impl<range_doppler_fmcw>>(
        "gpudsp_range_doppler_fmcw", settings, scale, ranges, device);
}

} // namespace gr::gpudsp
