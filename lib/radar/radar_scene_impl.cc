// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "device/for_each.h"
#include "radar/echoes.h"
#include "runtime/handover.h"
#include "runtime/radio_tags.h"
#include <gnuradio/gpudsp/radar_scene.h>

namespace gr::gpudsp {
namespace {

constexpr int max_period = 1 << 24;
constexpr int max_targets = 1024;
constexpr int still_echoes = 64;
constexpr double max_level = 1e30, max_samples = 1e15;

radar_wave wave_of(const scene_settings& settings)
{
    const int samples = require_range("samples", settings.samples, 1, max_period);
    const double rate = require_positive("samp_rate", settings.samp_rate);
    const bool is_dechirped = settings.waveform == radar_waveform::fmcw;
    require(require_positive("bandwidth", settings.bandwidth) <= rate || is_dechirped,
            "bandwidth",
            settings.bandwidth,
            fmt::format("be at most samp_rate, {}, for a pulse", rate));
    return { samples,
             settings.period == 0
                 ? samples
                 : require_range("period", settings.period, samples, max_period),
             settings.bandwidth / rate / samples,
             require_positive("center_freq", settings.center_freq) / rate,
             rate,
             is_dechirped };
}

std::vector<iq> clutter_of(const scene_settings& settings, const radar_wave& wave)
{
    const double delays =
        wave.is_dechirped ? std::min<double>(1 / wave.sweep, wave.period) : wave.period;
    const double farthest = speed_of_light * delays / (2 * wave.samp_rate) / 4;
    std::vector<iq> sums(wave.period);
    for (int i = 0; settings.clutter > 0 && i < still_echoes; ++i) {
        const random_words words = philox(i, ~static_cast<std::uint64_t>(settings.seed));
        const double share = i == 0 ? 0 : std::abs(to_uniform(words[0]));
        const double amplitude = settings.clutter * std::pow(0.01, share);
        for (int time = 0; time < wave.period; ++time)
            sums[time] =
                sums[time] + wave.echo({ share * farthest, 0, amplitude }, 0, time);
    }
    return sums;
}

class radar_scene_impl final : public radar_scene
{
public:
    radar_scene_impl(scene_settings settings, const std::string& device)
        : radar_scene("gpudsp_radar_scene", { {}, { sizeof(gr_complex) } }, device),
          d_settings(std::move(settings)),
          d_wave(wave_of(d_settings))
    {
        set_targets(d_settings.targets);
        d_targets.refresh();
        // Slow, so after every check.
        d_still = { compute_device(), clutter_of(d_settings, d_wave) };
        std::sort(d_settings.overflows.begin(),
                  d_settings.overflows.end(),
                  [](const auto& a, const auto& b) { return a.first < b.first; });
    }

    void set_targets(const std::vector<scene_target>& targets) override
    {
        require_range("the number of targets", targets.size(), 0, max_targets);
        for (const scene_target& target : targets) {
            require_within("a target's range", target.range, 0, 1e12);
            require(std::abs(target.velocity) < speed_of_light,
                    "a target's velocity",
                    target.velocity,
                    "be below that of light");
            require_within("a target's amplitude", target.amplitude, 0, max_level);
        }
        d_targets.post(compute_device(), targets);
    }
    void overflow(std::int64_t samples) override
    {
        d_to_lose += require_within("samples", samples, 0, max_samples);
    }

    void enqueue(const chunk& chunk) override
    {
        const echoes each{ chunk.output<iq>(),
                           d_position,
                           d_wave,
                           d_targets->data(),
                           static_cast<int>(d_targets->size()),
                           d_settings.repeat * d_wave.period,
                           d_still.data(),
                           static_cast<float>(d_settings.noise / std::sqrt(2)),
                           static_cast<std::uint64_t>(d_settings.seed) };
        for_each(each, 1, static_cast<int>(chunk.items), chunk.stream);
        d_position += static_cast<std::int64_t>(chunk.items);
    }

private:
    void begin_stream(bool resumed) override
    {
        if (!resumed) {
            d_position = 0;
            d_next_overflow = 0;
        }
        d_tagged_position = -1;
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_targets.refresh();
        d_position += d_to_lose.exchange(0);
        const auto& overflows = d_settings.overflows;
        for (; d_next_overflow < overflows.size() &&
               overflows[d_next_overflow].first <= d_position;
             ++d_next_overflow)
            d_position = std::max(d_position,
                                  overflows[d_next_overflow].first +
                                      overflows[d_next_overflow].count);

        // A call takes a fraction of a second, so that stop() is prompt.
        const std::size_t max_echoes =
            compute_device().code() == dev::backend::cuda ? 1 << 28 : 1 << 21;
        items = std::min(items, max_echoes / (d_targets->size() + 1));
        std::int64_t end = d_position + static_cast<std::int64_t>(items);
        if (d_next_overflow < overflows.size())
            end = std::min(end, overflows[d_next_overflow].first);
        if (d_settings.length > 0)
            end = std::min(end, d_settings.length);
        if (end <= d_position)
            return 0;
        if (std::exchange(d_tagged_position, end) != d_position)
            tag_as_a_radio(d_position);
        return static_cast<std::size_t>(end - d_position);
    }

    void tag_as_a_radio(std::int64_t position)
    {
        const auto time = runtime::radio_time{} + d_settings.start_time +
                          static_cast<double>(position) / d_settings.samp_rate;
        for (const auto& [key, value] :
             { std::pair("rx_time", time.to_pmt()),
               std::pair("rx_rate", pmt::from_double(d_settings.samp_rate)),
               std::pair("rx_freq", pmt::from_double(d_settings.center_freq)) })
            add_item_tag(0, nitems_written(0), pmt::intern(key), value, alias_pmt());
    }

    scene_settings d_settings;
    const radar_wave d_wave;
    dev::array<iq> d_still;
    runtime::handover<dev::array<scene_target>> d_targets;
    std::int64_t d_position = 0; //!< Of the next sample.
    std::atomic<std::int64_t> d_to_lose{ 0 };
    std::size_t d_next_overflow = 0;
    //! The position that the latest tags imply for the next sample.
    std::int64_t d_tagged_position = -1;
};

} // namespace

auto radar_scene::make(const scene_settings& settings, const std::string& device) -> sptr
{
    require_within("length", settings.length, 0, max_samples);
    require_within("noise", settings.noise, 0, max_level);
    require_within("clutter", settings.clutter, 0, max_level);
    require_within("repeat", settings.repeat, 0, 1e11);
    require_within("start_time", settings.start_time, 0, 1e15);
    for (const auto& [first, count] : settings.overflows) {
        require_within("the first sample of an overflow", first, 1, max_samples);
        require_within("the length of an overflow", count, 0, max_samples);
    }
    return gnuradio::make_block_sptr<radar_scene_impl>(settings, device);
}

} // namespace gr::gpudsp
