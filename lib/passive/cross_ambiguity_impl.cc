// SPDX-License-Identifier: GPL-3.0-or-later

#include "passive/correlator.h"
#include "radar/doppler_transform.h"
#include "radar/framer_base.h"
#include "radar/tuning.h"
#include <gnuradio/gpudsp/cross_ambiguity.h>

namespace gr::gpudsp::passive {
namespace {

stream_format format_of(const cross_ambiguity_settings& settings,
                        const delay_range& delays)
{
    const std::size_t frame =
        require_frame("batch", settings.batch, "batches", settings.batches);
    require_range("batches", settings.batches, 1, doppler_transform::max_points);
    require_frame("batches", settings.batches, "the number of delays", delays.count);
    auto format = stream_format::decimating(
        sizeof(sample), delays.count * sizeof(float), settings.batch);
    format.inputs.push_back(sizeof(sample));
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

//! The sidelobes of a flat spectrum, such as OFDM's, that fills a quarter of the band or
//! more.
axis_response range_response()
{
    axis_response response{ std::vector<float>(256, 0.02F), 0, {} };
    for (std::size_t d = 5; d < response.levels.size(); ++d)
        response.levels[d] = 0.5F / static_cast<float>(d * d);
    return response;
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
          d_rows(settings.batches),
          d_tuning(settings.center_freq),
          d_doppler(compute_device(),
                    as_pulses(settings, delays),
                    delays.count,
                    std::vector<float>(delays.count, 1)),
          d_sidelobes(
              sidelobe_model{ d_doppler.design.response, range_response() }.to_pmt()),
          d_inputs(compute_device(), delays),
          d_correlator(make_correlator(compute_device(), settings.batch, delays.count))
    {
    }

    void set_center_freq(double hertz) override { d_tuning.set(hertz); }
    double center_freq() const override { return d_tuning.hertz(); }

    void enqueue(const chunk& chunk) override
    {
        if (std::exchange(d_is_fresh, false))
            d_inputs.clear(chunk.stream);
        const auto frames = static_cast<std::int64_t>(output_size(chunk.items) / d_rows);
        for (std::int64_t done = 0; done < frames; done += d_doppler.max_frames) {
            const std::int64_t count = std::min<std::int64_t>(d_doppler.max_frames,
                                                              frames - done),
                               start = done * d_shape.frame();
            d_correlator->run({ d_inputs.lagged(chunk, 1).from(start),
                                d_inputs.lagged(chunk, 0).from(start - d_delays.first),
                                count * d_shape.frame(),
                                reinterpret_cast<sample*>(d_doppler.rows.data()),
                                1 / static_cast<float>(d_shape.samples),
                                reinterpret_cast<const sample*>(d_doppler.weights.data()),
                                d_rows },
                              chunk.stream);
            float* out = chunk.output<float>() + done * d_rows * d_delays.count;
            run_job(d_doppler.run(static_cast<int>(count), out, chunk.stream),
                    chunk.stream);
        }
        d_inputs.advance(chunk);
    }

private:
    void begin_stream(bool resumed) override
    {
        d_is_fresh = !begin_grid(resumed, 0) || d_is_fresh;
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
        using runtime::axis, runtime::set_field;
        d_tuning.follow_until(first + d_shape.frame() / 2 + 1, *d_logger);
        const double speed =
            -d_tuning.wavelength() * d_samp_rate / static_cast<double>(d_shape.frame());
        const double metres = speed_of_light / d_samp_rate;
        const int still_row = d_rows / 2;
        set_field(frame,
                  "row_axis",
                  axis{ "velocity", "m/s", -still_row * speed, speed }.to_pmt());
        set_field(frame,
                  "col_axis",
                  axis{ "range", "m", d_delays.first * metres, metres }.to_pmt());
        set_field(frame, "sidelobes", d_sidelobes);
    }

    const delay_range d_delays;
    const int d_rows;
    tuning d_tuning;
    const doppler_transform d_doppler;
    const pmt::pmt_t d_sidelobes;
    inputs d_inputs;
    bool d_is_fresh = true;
    const std::unique_ptr<correlator> d_correlator;
};

} // namespace
} // namespace gr::gpudsp::passive

namespace gr::gpudsp {

auto cross_ambiguity::make(const cross_ambiguity_settings& settings,
                           const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<passive::cross_ambiguity_impl>(
        settings,
        passive::delay_range(
            settings.delay_min, settings.delay_max, doppler_transform::max_points),
        device);
}

} // namespace gr::gpudsp
