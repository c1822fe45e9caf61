// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/scene.h"

namespace gr::gpudsp {
namespace {

constexpr int max_period = 1 << 24;
constexpr int max_targets = 1024;
constexpr int still_echoes = 64;

double require_level(const char* name, double level)
{
    require(level >= 0 && level <= 1e30, name, level, "be from 0 to 1e30");
    return level;
}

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

std::vector<float> clutter_of(const scene_settings& settings, const radar_wave& wave)
{
    const double delays =
        wave.is_dechirped ? std::min<double>(1 / wave.sweep, wave.period) : wave.period;
    const double farthest = speed_of_light * delays / (2 * wave.samp_rate) / 4;
    std::vector<float> parts(2 * static_cast<std::size_t>(wave.period));
    for (int i = 0; require_level("clutter", settings.clutter) > 0 && i < still_echoes;
         ++i) {
        const random_words words = philox(i, ~static_cast<std::uint64_t>(settings.seed));
        const double share = i == 0 ? 0 : std::abs(to_uniform(words[0]));
        const scene_target target{ share * farthest,
                                   0,
                                   settings.clutter * std::pow(0.01, share) };
        for (int time = 0; time < wave.period; ++time) {
            std::array<float, 2> sum{ parts[2 * time], parts[2 * time + 1] };
            wave.add_echo(target, 0, time, sum);
            std::copy(sum.begin(), sum.end(), &parts[2 * time]);
        }
    }
    return parts;
}

std::int64_t cycle_of(std::int64_t repeat, const radar_wave& wave)
{
    require(repeat >= 0 && repeat <= std::int64_t{ 1 } << 36,
            "repeat",
            repeat,
            "be from 0 to 2^36");
    return repeat * wave.period;
}

} // namespace

scene::scene(dev::device& device, const scene_settings& settings)
    : operation(device, { {}, { sizeof(std::complex<float>) } }),
      d_wave(wave_of(settings)),
      d_cycle(cycle_of(settings.repeat, d_wave)),
      d_noise(static_cast<float>(require_level("noise", settings.noise) / std::sqrt(2))),
      d_seed(settings.seed)
{
    set_targets(settings.targets);
    d_next.take(d_targets);
    d_still = { device, clutter_of(settings, d_wave) }; // Slow, so after every check.
}

void scene::set_targets(const std::vector<scene_target>& targets)
{
    require_range("the number of targets",
                  static_cast<std::int64_t>(targets.size()),
                  0,
                  max_targets);
    for (const scene_target& target : targets) {
        require(target.range >= 0 && target.range <= 1e12,
                "a target's range",
                target.range,
                "be from 0 to 1e12");
        require(std::abs(target.velocity) < speed_of_light,
                "a target's velocity",
                target.velocity,
                "be below that of light");
        require_level("a target's amplitude", target.amplitude);
    }
    d_next.post(std::make_unique<target_list>(compute_device(), targets));
}

void scene::enqueue(const chunk& chunk)
{
    const auto count = static_cast<std::int64_t>(chunk.items);
    run_job(echoes_job{ chunk.output<std::complex<float>>(),
                        position,
                        count,
                        d_wave,
                        d_targets->data(),
                        static_cast<int>(d_targets->size()),
                        d_cycle,
                        d_still.data(),
                        d_noise,
                        d_seed },
            chunk.stream);
    position += count;
}

} // namespace gr::gpudsp
