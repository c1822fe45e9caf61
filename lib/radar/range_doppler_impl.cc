// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/range_doppler_map.h"
#include "radar/tuning.h"
#include "runtime/frame_cutter.h"
#include <gnuradio/block_detail.h>

namespace gr::gpudsp {
namespace {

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
                       std::unique_ptr<range_compression> ranges,
                       const std::string& device)
        : Interface(name, range_doppler_map::format_of(settings), device),
          d_map(this->compute_device(), settings, std::move(ranges)),
          d_pulses(settings.pulses),
          d_pulse_rate(settings.samp_rate /
                       (settings.period > 0 ? settings.period : settings.samples)),
          d_scale(scale),
          d_sidelobes(d_map.sidelobes().to_pmt()),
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

    void enqueue(const chunk& chunk) override { d_map.enqueue(chunk); }

private:
    void begin_stream(bool resumed) override { d_frame = resumed ? d_frame : 0; }

    std::size_t begin_call(std::size_t items) override
    {
        auto tag = this->frame_tags().begin();
        const std::uint64_t first = this->nitems_read(0);
        this->get_tags_in_window(d_tuning.new_tags(), 0, 0, items, runtime::rx().freq);
        for (std::uint64_t row = first; row < first + items; row += d_pulses) {
            // A frame has the frequency of its middle row.
            d_tuning.follow_until(row + d_pulses / 2 + 1, *this->d_logger);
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

        const double step =
            d_scale.velocity_sign * d_tuning.wavelength() * d_pulse_rate / (2 * d_pulses);
        const int still_row = d_pulses / 2;
        set_field(frame,
                  "row_axis",
                  axis{ "velocity", "m/s", -still_row * step, step }.to_pmt());
        set_field(
            frame,
            "col_axis",
            axis{ "range", "m", 0 - d_range_offset, d_scale.metres_per_column }.to_pmt());
        set_field(frame, "sidelobes", d_sidelobes);
        if (const auto channels = static_cast<long>(this->format().inputs.size());
            channels > 1)
            set_field(frame, "looks", pmt::from_long(channels));
        return frame;
    }

    range_doppler_map d_map;
    const int d_pulses;
    const double d_pulse_rate;
    const map_scale d_scale;
    const pmt::pmt_t d_sidelobes;
    std::atomic<double> d_range_offset;
    tuning d_tuning;
    long d_frame = 0; //!< The next one's number, unless its tag has one.
};

} // namespace

auto range_doppler_pulse::make(const range_doppler_settings& settings,
                               const std::vector<gr_complex>& reference,
                               const std::string& device) -> sptr
{
    range_doppler_map::validate(settings);
    return gnuradio::make_block_sptr<range_doppler_impl<range_doppler_pulse>>(
        "gpudsp_range_doppler_pulse",
        settings,
        map_scale{ speed_of_light / (2 * settings.samp_rate), -1 },
        make_matched_filter(dev::select(device), settings, reference),
        device);
}

auto range_doppler_fmcw::make(const range_doppler_settings& settings,
                              double slope,
                              const std::string& device) -> sptr
{
    range_doppler_map::validate(settings);
    const double hertz_per_bin = settings.samp_rate / settings.samples;
    const map_scale scale{
        speed_of_light * hertz_per_bin / (2 * require_positive("slope", slope)), 1
    };
    return gnuradio::make_block_sptr<range_doppler_impl<range_doppler_fmcw>>(
        "gpudsp_range_doppler_fmcw",
        settings,
        scale,
        make_beat_spectrum(dev::select(device), settings),
        device);
}

} // namespace gr::gpudsp
