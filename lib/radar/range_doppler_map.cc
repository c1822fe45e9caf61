// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/range_doppler_map.h"
#include "array/integration.h"
#include "detect/channels.h"

namespace gr::gpudsp {

void range_doppler_map::validate(const range_doppler_settings& settings)
{
    require_range("samples", settings.samples, 1, doppler_transform::max_points);
    require_range("pulses", settings.pulses, 1, doppler_transform::max_points);
    require_frame("pulses", settings.pulses, "samples", settings.samples);
    require_frame("channels",
                  require_channels(settings.channels),
                  "the cells of a map",
                  settings.pulses * settings.samples);
    require_positive("samp_rate", settings.samp_rate);
    require_positive("center_freq", settings.center_freq);
    require_finite("range_offset", settings.range_offset);
    require(settings.period == 0 || require_finite("period", settings.period) >= 1,
            "period",
            settings.period,
            "count samples, or be 0");
    const int fewest = settings.mti == mti_filter::none          ? 1
                       : settings.mti == mti_filter::three_pulse ? 3
                                                                 : 2;
    require(settings.pulses >= fewest,
            "pulses",
            settings.pulses,
            fmt::format("be at least {} for this mti", fewest));
}

stream_format range_doppler_map::format_of(const range_doppler_settings& settings)
{
    auto format = stream_format::framed(settings.pulses,
                                        settings.samples * sizeof(gr_complex),
                                        settings.samples * sizeof(float));
    if (settings.channels > 1) {
        format.inputs.resize(settings.channels, settings.samples * sizeof(gr_complex));
        format.outputs.push_back(item_bytes<gr_complex>(
            "channels times samples", settings.channels * settings.samples));
        format.optional_outputs = true;
    }
    return format;
}

range_doppler_map::range_doppler_map(dev::device& device,
                                     const range_doppler_settings& settings,
                                     std::unique_ptr<range_compression> ranges)
    : operation(device, format_of(settings)),
      d_samples(settings.samples),
      d_pulses(settings.pulses),
      d_channels(settings.channels),
      d_ranges(std::move(ranges)),
      d_doppler(device, settings, d_ranges->pitch(), d_ranges->column_gains()),
      d_sums(device, d_doppler.design.removes_mean ? d_doppler.max_frames * d_samples : 0)
{
}

sidelobe_model range_doppler_map::sidelobes() const
{
    return { d_doppler.design.response, d_ranges->response() };
}

void range_doppler_map::enqueue(const chunk& chunk)
{
    const std::size_t frames = chunk.items / d_pulses;
    const std::size_t cells = static_cast<std::size_t>(d_pulses) * d_samples;
    for (std::size_t done = 0; done < frames && chunk.out[0];
         done += d_doppler.max_frames) {
        const int count =
            static_cast<int>(std::min<std::size_t>(d_doppler.max_frames, frames - done));
        for (int channel = 0; channel < d_channels; ++channel) {
            const detection_map_job map =
                transform(chunk.input<gr_complex>(channel) + done * cells,
                          chunk.output<float>() + done * cells,
                          count,
                          chunk.stream);
            if (d_channels == 1) {
                run_job(map, chunk.stream);
            } else {
                float* values =
                    chunk.out[1] ? chunk.output<float>(1) + 2 * done * cells * d_channels
                                 : nullptr;
                run_job(channel_map_job{ map, values, channel, d_channels },
                        chunk.stream);
            }
        }
    }
}

detection_map_job range_doppler_map::transform(const gr_complex* in,
                                               float* out,
                                               int frames,
                                               dev::stream& stream)
{
    const int pitch = d_ranges->pitch();
    const auto count = static_cast<std::size_t>(frames);
    gr_complex* front = d_doppler.scratch.data();
    gr_complex* sums = d_doppler.design.removes_mean ? d_sums.data() : nullptr;

    // Clutter goes first, before the rounding of a transform can spread it. The plain
    // mean also holds some of each mover, which the last step puts right.
    if (sums)
        run_job(integration_job{ reinterpret_cast<const float*>(in),
                                 reinterpret_cast<float*>(sums),
                                 count,
                                 d_pulses,
                                 2 * d_samples },
                stream);
    run_job(conditioning_job{ in,
                              front,
                              frames,
                              d_pulses,
                              d_samples,
                              pitch,
                              d_doppler.design.canceller,
                              d_doppler.design.order,
                              sums,
                              d_doppler.weights.data() },
            stream);
    d_ranges->run(front, d_doppler.rows.data(), count * d_pulses, stream);
    return d_doppler.run(frames, out, stream);
}

} // namespace gr::gpudsp
