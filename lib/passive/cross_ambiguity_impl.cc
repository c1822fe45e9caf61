// SPDX-License-Identifier: GPL-3.0-or-later

#include "passive/inputs.h"
#include "radar/doppler_transform.h"
#include "radar/framer_base.h"
#include "radar/tuning.h"
#include <gnuradio/gpudsp/cross_ambiguity.h>

namespace gr::gpudsp {
namespace {

using namespace passive;

stream_format format_of(const cross_ambiguity_settings& settings,
                        const delay_range& delays)
{
    const std::size_t frame =
        require_frame("batch", settings.batch, "batches", settings.batches);
    require_range("batches", settings.batches, 1, doppler_transform::max_points);
    require_frame("batches", settings.batches, "the number of delays", delays.count);
    auto format = stream_format::decimating(
        sizeof(iq), delays.count * sizeof(float), settings.batch);
    format.inputs.push_back(sizeof(iq));
    format.step = frame;
    format.memory = delays.reach;
    return format;
}

//! The map is that of a pulse radar whose compressed pulses are the correlations.
range_doppler_settings as_pulses(const cross_ambiguity_settings& settings,
                                 const delay_range& delays)
{
    range_doppler_settings map{ delays.count, settings.batches };
    map.doppler_window = settings.doppler_window;
    return map;
}

//! With the sidelobes of a flat spectrum, such as OFDM's, over a quarter of the band.
range_compression ranges_of(const delay_range& delays)
{
    axis_response response{ std::vector<float>(256, 0.02F), 0, {} };
    for (std::size_t d = 5; d < response.levels.size(); ++d)
        response.levels[d] = 0.5F / static_cast<float>(d * d);
    return { delays.count, std::vector<float>(delays.count, 1), response, {} };
}

class cross_ambiguity_impl final : public framer_base<cross_ambiguity>
{
public:
    cross_ambiguity_impl(const cross_ambiguity_settings& settings,
                         const delay_range& delays,
                         const std::string& device)
        : framer_base("gpudsp_cross_ambiguity",
                      format_of(settings, delays),
                      device,
                      { settings.batch, settings.batch, settings.batches },
                      settings.samp_rate),
          d_delays(delays),
          d_tuning(settings.center_freq),
          d_map(compute_device(), as_pulses(settings, delays), ranges_of(delays)),
          d_inputs(compute_device(), delays),
          d_correlate(make_correlator(compute_device(), settings.batch, delays.count))
    {
    }

    void set_center_freq(double hertz) override { d_tuning.set(hertz); }
    double center_freq() const override { return d_tuning.hertz(); }

    void enqueue(const chunk& chunk) override
    {
        const int rows = d_map.pulses, frames = output_size(chunk.items) / rows;
        for (int done = 0; done < frames; done += d_map.max_frames) {
            const int count = std::min(d_map.max_frames, frames - done);
            const std::int64_t start = done * d_shape.frame();
            d_correlate({ d_inputs.lagged(chunk, 1).from(start),
                          d_inputs.lagged(chunk, 0).from(start - d_delays.first),
                          count * d_shape.frame(),
                          d_map.rows.data(),
                          1 / static_cast<float>(d_shape.samples),
                          as_iq(d_map.weights.data()),
                          rows },
                        chunk.stream);
            float* out =
                chunk.output<float>() + std::int64_t{ done } * rows * d_delays.count;
            d_map.run(count, out, chunk.stream);
        }
        d_inputs.advance(chunk);
    }

private:
    void begin_stream(bool resumed) override
    {
        if (!begin_grid(resumed, 0))
            d_inputs.clear();
    }

    std::size_t begin_call(std::size_t items) override
    {
        get_tags_in_window(d_tuning.new_tags(), 0, 0, items, runtime::rx().freq);
        items = framer_base::begin_call(items);
        d_tuning.follow_until(nitems_read(0) + items, *d_logger);
        return items;
    }

    void describe(pmt::pmt_t& frame, std::uint64_t first) override
    {
        d_tuning.follow_until(first + d_shape.frame() / 2 + 1, *d_logger);
        const double speed =
            -d_tuning.wavelength() * d_samp_rate / static_cast<double>(d_shape.frame());
        const double metres = speed_of_light / d_samp_rate;
        d_map.describe(frame, speed, d_delays.first * metres, metres);
    }

    const delay_range d_delays;
    tuning d_tuning;
    const doppler_transform d_map;
    inputs d_inputs;
    const correlator d_correlate;
};

} // namespace

auto cross_ambiguity::make(const cross_ambiguity_settings& settings,
                           const std::string& device) -> sptr
{
    const delay_range delays(
        settings.delay_min, settings.delay_max, doppler_transform::max_points);
    return gnuradio::make_block_sptr<cross_ambiguity_impl>(settings, delays, device);
}

} // namespace gr::gpudsp
