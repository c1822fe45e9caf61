// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/transposition.h"
#include "fft/fft.h"
#include "passive/correlator.h"
#include "radar/doppler_design.h"
#include "radar/framer_base.h"
#include "radar/map_steps.h"
#include "radar/range_doppler_map.h"
#include "radar/tuning.h"
#include <gnuradio/gpudsp/cross_ambiguity.h>

namespace gr::gpudsp::passive {
namespace {

constexpr int max_points = 1 << 24; // Along either axis of a map.

stream_format format_of(const cross_ambiguity_settings& settings,
                        const delay_range& delays)
{
    const std::size_t frame =
        require_frame("batch", settings.batch, "batches", settings.batches);
    require_range("batches", settings.batches, 1, max_points);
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

std::vector<gr_complex> divided(std::vector<gr_complex> values, int divisor)
{
    for (gr_complex& value : values)
        value /= static_cast<float>(divisor);
    return values;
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
          d_frames(range_doppler_map::frames_at_once(compute_device(),
                                                     as_pulses(settings, delays))),
          d_tuning(settings.center_freq),
          d_design(as_pulses(settings, delays)),
          d_sidelobes(sidelobe_model{ d_design.response, {} }.to_pmt()),
          d_inputs(compute_device(), delays),
          d_correlator(make_correlator(compute_device(), settings.batch, delays.count)),
          d_weights(compute_device(), divided(d_design.weights, settings.batch)),
          d_front(compute_device(), std::size_t(d_frames) * d_rows * delays.count),
          d_back(compute_device(), d_front.size()),
          d_row_gains(compute_device(), d_design.gains),
          d_column_gains(compute_device(), std::vector<float>(delays.count, 1)),
          d_doppler(make_fft(compute_device(), { d_rows, true, d_front.size() / d_rows }))
    {
    }

    void set_center_freq(double hertz) override { d_tuning.set(hertz); }
    double center_freq() const override { return d_tuning.hertz(); }

    void enqueue(const chunk& chunk) override
    {
        if (std::exchange(d_is_fresh, false))
            d_inputs.clear(chunk.stream);
        const auto frames = static_cast<std::int64_t>(output_size(chunk.items) / d_rows);
        for (std::int64_t done = 0; done < frames; done += d_frames)
            make_maps(chunk,
                      done,
                      static_cast<int>(std::min<std::int64_t>(d_frames, frames - done)));
        d_inputs.advance(chunk);
    }

private:
    void make_maps(const chunk& chunk, std::int64_t first, int frames)
    {
        dev::stream& stream = chunk.stream;
        const int cols = d_delays.count;
        const auto count = static_cast<std::size_t>(frames);
        const std::int64_t start = first * d_shape.frame();
        gr_complex *front = d_front.data(), *back = d_back.data();
        d_correlator->run({ d_inputs.lagged(chunk, 1).from(start),
                            d_inputs.lagged(chunk, 0).from(start - d_delays.first),
                            frames * d_shape.frame(),
                            reinterpret_cast<sample*>(back),
                            reinterpret_cast<const sample*>(d_weights.data()),
                            d_rows },
                          stream);
        run_job(transposition_job<std::uint64_t>{ reinterpret_cast<const std::uint64_t*>(
                                                      back),
                                                  reinterpret_cast<std::uint64_t*>(front),
                                                  count,
                                                  d_rows,
                                                  cols },
                stream);
        d_doppler->run({ front, back, count * cols }, stream);
        run_job(detection_map_job{ back,
                                   chunk.output<float>() + first * d_rows * cols,
                                   frames,
                                   d_rows,
                                   cols,
                                   cols,
                                   d_row_gains.data(),
                                   d_column_gains.data(),
                                   cols,
                                   nullptr },
                stream);
    }

    void begin_stream(bool resumed) override
    {
        d_is_fresh = !begin_grid(resumed, 0) || d_is_fresh;
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_tuned_until = nitems_read(0);
        items = framer_base::begin_call(items);
        tune_until(nitems_read(0) + items);
        return items;
    }

    void tune_until(std::uint64_t end)
    {
        d_tuning.follow(d_tags, std::exchange(d_tuned_until, end), end, *d_logger);
    }

    void describe(pmt::pmt_t& frame, std::uint64_t first) override
    {
        using runtime::axis, runtime::set_field;
        tune_until(first + d_shape.frame() / 2 +
                   1); // A frame has its middle's frequency.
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
    const int d_rows, d_frames;
    tuning d_tuning;
    std::uint64_t d_tuned_until = 0;
    const doppler_design d_design;
    const pmt::pmt_t d_sidelobes;
    inputs d_inputs;
    bool d_is_fresh = true;
    const std::unique_ptr<correlator> d_correlator;
    const dev::array<gr_complex> d_weights, d_front, d_back;
    const dev::array<float> d_row_gains, d_column_gains;
    const std::unique_ptr<fft_engine> d_doppler;
};

} // namespace
} // namespace gr::gpudsp::passive

namespace gr::gpudsp {

auto cross_ambiguity::make(const cross_ambiguity_settings& settings,
                           const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<passive::cross_ambiguity_impl>(
        settings,
        passive::delay_range(settings.delay_min, settings.delay_max, passive::max_points),
        device);
}

} // namespace gr::gpudsp
