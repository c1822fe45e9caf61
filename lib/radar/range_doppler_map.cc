// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/range_doppler_map.h"
#include "array/integration.h"
#include "array/transposition.h"
#include "detect/channels.h"

namespace gr::gpudsp {

static constexpr int max_points = 1 << 24; // Of a transform.
// Small frames are taken several at a time, up to about this many cells.
static constexpr int gpu_cells = 1 << 21, cpu_cells = 1 << 15;

void range_doppler_map::validate(const range_doppler_settings& settings)
{
    require_range("samples", settings.samples, 1, max_points);
    require_range("pulses", settings.pulses, 1, max_points);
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

int range_doppler_map::frames_at_once(const dev::device& device,
                                      const range_doppler_settings& settings)
{
    const int cells = device.code() == dev::backend::cuda ? gpu_cells : cpu_cells;
    return std::max(cells / (settings.samples * settings.pulses), 1);
}

range_doppler_map::range_doppler_map(dev::device& device,
                                     const range_doppler_settings& settings,
                                     std::unique_ptr<range_compression> ranges)
    : operation(device, format_of(settings)),
      d_samples(settings.samples),
      d_pulses(settings.pulses),
      d_channels(settings.channels),
      d_frames(frames_at_once(device, settings)),
      d_design(settings),
      d_ranges(std::move(ranges)),
      d_weights(device, d_design.weights),
      d_leaks(device, d_design.leaks),
      d_sums(device, d_design.removes_mean ? d_frames * d_samples : 0),
      d_front(device, static_cast<std::size_t>(d_frames) * d_pulses * d_ranges->pitch()),
      d_back(device, d_front.size()),
      d_row_gains(device, d_design.gains),
      d_column_gains(device, d_ranges->column_gains()),
      d_doppler(make_fft(device, { d_pulses, true, d_front.size() / d_pulses }))
{
}

sidelobe_model range_doppler_map::sidelobes() const
{
    return { d_design.response, d_ranges->response() };
}

void range_doppler_map::enqueue(const chunk& chunk)
{
    const std::size_t frames = chunk.items / d_pulses;
    const std::size_t cells = static_cast<std::size_t>(d_pulses) * d_samples;
    for (std::size_t done = 0; done < frames && chunk.out[0]; done += d_frames) {
        const int count =
            static_cast<int>(std::min<std::size_t>(d_frames, frames - done));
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
    gr_complex *front = d_front.data(), *back = d_back.data();
    gr_complex* sums = d_design.removes_mean ? d_sums.data() : nullptr;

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
                              d_design.canceller,
                              d_design.order,
                              sums,
                              d_weights.data() },
            stream);
    d_ranges->run(front, back, count * d_pulses, stream);
    run_job(
        transposition_job<std::uint64_t>{ reinterpret_cast<const std::uint64_t*>(back),
                                          reinterpret_cast<std::uint64_t*>(front),
                                          count,
                                          d_pulses,
                                          pitch },
        stream);
    d_doppler->run({ front, back, count * pitch }, stream);
    return { back,
             out,
             frames,
             d_pulses,
             d_samples,
             pitch,
             d_row_gains.data(),
             d_column_gains.data(),
             static_cast<int>(d_column_gains.size()),
             sums ? reinterpret_cast<const float*>(d_leaks.data()) : nullptr };
}

} // namespace gr::gpudsp
