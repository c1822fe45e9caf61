// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/noise_model.h"
#include <boost/math/special_functions/gamma.hpp>

namespace gr::gpudsp::scan {
namespace {

// The gain is measured in each tick, on a sample of the cells in each of some bands.
constexpr double tick_seconds = 0.002, min_tick_looks = 400;
constexpr int max_bands = 32, cells_per_level = 128;

// A passband's ripple stays within this factor; a narrower peak above it is a signal.
constexpr float max_ripple = 2;
constexpr int peaks_per_band = 3;

constexpr int max_recent_blocks = 32;

constexpr float steady_gain = 1.15F; // The scatter of the gain's estimate.
constexpr double min_step_db = 2.5;

//! Signals only add power, so this is the noise's own if they cover under three quarters.
float lower_quartile(std::vector<float> values)
{
    const auto quartile = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 4);
    std::nth_element(values.begin(), quartile, values.end());
    return *quartile;
}

//! The lower quartile of `value(bin)`, on a few thousand bins at most.
template <class Function>
float lower_quartile(int bins, Function value)
{
    std::vector<float> values;
    for (int bin = 0; bin < bins; bin += bins / 2048 + 1)
        values.push_back(value(bin));
    return lower_quartile(std::move(values));
}

//! The same of the least of \p count noise powers, each of mean 1 and so many \p looks.
double quartile_of_least(double count, double looks)
{
    return boost::math::gamma_p_inv(looks, -std::expm1(std::log(0.75) / count)) / looks;
}

int rows_per_tick(const resolution& scale)
{
    int rows = std::max(scale.rows_in(tick_seconds), 1);
    while (scale.looks_in(rows, scale.bins) < min_tick_looks)
        rows += 1 + rows / 8;
    return rows;
}

int bands_in(const resolution& scale) { return std::clamp(scale.bins / 8, 1, max_bands); }

} // namespace

noise_model::noise_model(dev::device& device, spectrogram& rows, int train, int blocks)
    : d_rows(rows),
      d_train(train),
      d_recent(std::min(
          { blocks, max_recent_blocks, std::max((1 << 25) / rows.scale.bins, 1) })),
      d_stride(blocks > d_recent ? divide_up(blocks, d_recent) : 0),
      d_history(dev::array<float>::zeros(device,
                                         std::size_t{ 2 } * d_recent * rows.scale.bins)),
      d_block_levels(d_history.size() / rows.scale.bins),
      d_weights(device, d_block_levels.size()),
      d_quietest(device, rows.scale.bins),
      d_median(device, rows.scale.bins),
      d_levels(device, (rows.capacity / rows_per_tick(rows.scale) + 1) * max_bands)
{
}

bool noise_model::update()
{
    if (!update_floor())
        return false;
    update_gain();
    d_rows.set_noise(d_gain, d_floor);
    return true;
}

bool noise_model::update_floor()
{
    const int bins = d_rows.scale.bins, blocks = static_cast<int>(d_block_levels.size());
    dev::stream& stream = d_rows.stream();

    // Stretches overlap by half: each is two neighbouring runs.
    const int half = std::min(d_train, d_rows.rows()) / 2;
    const int length = std::min(std::max(half, d_rows.min_run), d_rows.rows());
    const int runs = d_rows.rows() / length, group = half > 0 && runs > 1 ? 2 : 1;
    // A run with a muted cell is infinite, and so never the quietest.
    pool_job pool = d_rows.pooling(length);
    pool.least = FLT_MIN;
    pool.below_least = INFINITY;
    for_each(pool, runs, bins, stream);
    float* const least = d_quietest.data();
    for_each(least_job{ pool.out, runs, bins, group, nullptr, least }, 1, bins, stream);
    const float* host = d_quietest.fetch(stream, bins);
    const std::vector<float> own(host, host + bins);

    // Earlier blocks give only the shape, and a large change of gain alters that too.
    const float level = lower_quartile(bins, [&](int bin) { return own[bin]; });
    if (!std::isnormal(level))
        return false;
    const auto keep = [&](std::size_t slot) {
        stream.copy(d_history.data() + slot * bins, least, bins * sizeof(float));
        d_block_levels[slot] = level;
    };
    keep(d_blocks % d_recent);
    if (d_stride > 0 && d_blocks % d_stride == 0)
        keep(d_recent + d_blocks / d_stride % d_recent);
    ++d_blocks;
    for (int block = 0; block < blocks; ++block) {
        const float ratio = level / d_block_levels[block];
        d_weights.host()[block] = ratio > 0.5 && ratio < 2 ? ratio : INFINITY;
    }
    d_weights.upload(stream, blocks);
    const least_job history{ d_history.data(), blocks, bins, 1, d_weights.data(), least };
    for_each(history, 1, bins, stream);
    for_each(median_job{ least, d_median.data(), bins }, 1, bins, stream);
    host = d_median.fetch(stream, bins);
    d_floor.assign(host, host + bins);
    cut_peaks();

    // The least of many means lies below the mean, by a known factor.
    const double stretches = (runs - group) * (group == 2 ? 0.75 : 1) + 1;
    const auto scale = static_cast<float>(
        lower_quartile(bins, [&](int bin) { return own[bin] / d_floor[bin]; }) /
        quartile_of_least(stretches, d_rows.scale.looks_in(group * length, 1)));
    d_looks = d_rows.scale.looks_in(group * length, 2 * median_job::max_reach + 1) *
              (1 + std::log(stretches));
    for (float& bin : d_floor)
        bin = std::clamp(bin * scale, FLT_MIN, FLT_MAX);
    d_rows.dc_spike = {};
    if (d_rows.scale.has_zero)
        admit_dc_spike(d_quietest.fetch(stream, bins));
    return std::isnormal(scale);
}

// Under a clear peak and its flanks, the floor is that at their foot.
void noise_model::cut_peaks()
{
    const range all = d_rows.whole().bins;
    const auto valleys = opening(d_floor, all.end / peaks_per_band);
    const std::vector<float> quiet = d_floor;
    const auto height = [&](int bin) { return quiet[bin] / valleys[bin]; };
    for (int bin = 0; bin < all.end; ++bin) {
        range peak{ bin, bin };
        bool is_clear = false;
        for (; peak.end < all.end && height(peak.end) > max_ripple; ++peak.end)
            is_clear = is_clear || height(peak.end) > max_ripple * max_ripple;
        const range flanks =
            is_clear ? peak.widened(peak.size() / 4 + 1).within(all) : peak;
        float limit = max_ripple;
        for (int at = flanks.begin; at < flanks.end; ++at)
            limit = std::min(limit, height(at));
        for (int at = flanks.begin; at < flanks.end; ++at)
            d_floor[at] = std::min(d_floor[at], limit * valleys[at]);
        bin = peak.end;
    }
    for (float& bin : d_floor)
        bin = std::clamp(bin, FLT_MIN, FLT_MAX);
}

// A line near zero becomes part of the floor. A modulated signal there has no such
// flanks.
void noise_model::admit_dc_spike(const float* quietest)
{
    constexpr float min_height = 1.5, flank = 0.02F;
    const resolution& scale = d_rows.scale;
    const range all = d_rows.whole().bins;
    const int lobe = static_cast<int>(std::lround(2 * scale.noise_bandwidth));
    const int reach =
        static_cast<int>(std::min<double>(dc_hertz / scale.bin_hertz, all.end));
    const range near = range{ all.end / 2, all.end / 2 + 1 }.widened(reach).within(all);
    const auto at = [&](int bin) { return quietest[std::clamp(bin, 0, all.end - 1)]; };
    for (int peak = near.begin; peak < near.end; ++peak) {
        // The lower side shows the line's shape, as a neighbour may lie on the other.
        const auto side = [&](int offset) {
            return std::min(at(peak - offset), at(peak + offset));
        };
        const float noise = d_floor[peak], top = at(peak);
        const bool is_line =
            top >= std::max({ at(peak - 1), at(peak + 1), min_height * noise }) &&
            top <= FLT_MAX && side(lobe) - noise < flank * (top - noise);
        if (!is_line)
            continue;
        const range line = d_rows.dc_spike =
            range{ peak, peak + 1 }.widened(lobe - 1).within(all);
        for (int bin = line.begin; bin < line.end; ++bin) {
            const float level =
                std::abs(bin - peak) <= 1 ? at(bin) : side(std::abs(bin - peak) - 1);
            d_floor[bin] =
                std::max(d_floor[bin], std::min({ level + noise, at(bin) + noise, top }));
        }
        return;
    }
}

// For each tick, the factor by which most bands have stood above their lowest for a time.
std::vector<float> noise_model::band_rise(int ticks, int min_ticks) const
{
    const int bands = bands_in(d_rows.scale);
    const float* levels = d_levels.host();
    std::vector<std::vector<float>> rises(ticks);
    for (int band = 0; band < bands; ++band) {
        std::vector<float> level(ticks);
        for (int tick = 0; tick < ticks; ++tick)
            level[tick] = levels[tick * bands + band];
        level = opening(level, min_ticks);
        const float lowest = *std::min_element(level.begin(), level.end());
        for (int at = 0; at < ticks; ++at)
            rises[at].push_back(std::isinf(level[at]) ? INFINITY : level[at] - lowest);
    }
    std::vector<float> factors;
    factors.reserve(ticks);
    for (const auto& tick : rises)
        factors.push_back(std::exp(lower_quartile(tick)));
    return factors;
}

bool noise_model::is_lifted(range rows) const
{
    constexpr double min_lift = 2.5;
    constexpr int outside = 3;           // Ticks.
    const auto mean = [&](range ticks) { // NaN for none.
        ticks = ticks.within(d_lift.extent());
        return d_lift.sum(ticks) / ticks.size();
    };
    const int tick_rows = rows_per_tick(d_rows.scale);
    const int first = rows.begin / tick_rows, end = divide_up(rows.end, tick_rows);
    const double limit = mean({ first, end }) / min_lift;
    return mean({ first - outside, first }) < limit ||
           mean({ end, end + outside }) < limit;
}

void noise_model::update_gain()
{
    constexpr int blur = 2; // The ticks to which a step's time is known.
    const int rows = d_rows.rows();
    const int tick_rows = std::min(rows_per_tick(d_rows.scale), rows);
    const int ticks = rows / tick_rows;
    const int bands = bands_in(d_rows.scale), width = d_rows.scale.bins / bands;
    const int bin_step = divide_up(width, cells_per_level / 2);
    const int row_step =
        divide_up(tick_rows * divide_up(width, bin_step), cells_per_level);
    const level_job job{ d_rows.view(), bands,    tick_rows,      width,
                         row_step,      bin_step, d_levels.data() };
    for_each(job, ticks, bands, d_rows.stream());
    d_levels.fetch(d_rows.stream(), ticks * bands);
    d_lift.values = band_rise(ticks, 1);
    auto rise = band_rise(
        ticks, divide_up(d_rows.scale.rows_in(max_wide_seconds), tick_rows) + 1);

    // The floor was measured in the quietest stretch, so that is where the gain is 1.
    const int stretch = std::clamp(d_train / tick_rows, 1, ticks);
    float quietest = INFINITY;
    for (auto first = rise.begin(); first + stretch <= rise.end(); ++first)
        quietest = std::min(quietest, std::accumulate(first, first + stretch, 0.0F));
    for (float& factor : rise) {
        factor *= static_cast<float>(stretch) / quietest;
        factor = factor > steady_gain && std::isfinite(factor) ? factor : 1;
    }

    const std::vector<float> highest = dilation(rise, blur);
    d_gain.resize(rows);
    for (int row = 0; row < rows; ++row)
        d_gain[row] = highest[std::min(row / tick_rows, ticks - 1)];

    d_steps.clear();
    const auto change = [&](int from, int to) {
        return 10 * std::log10(rise[std::min(to, ticks - 1)] / rise[std::max(from, 0)]);
    };
    for (int tick = 1; tick < ticks; ++tick)
        if (std::abs(change(tick - 1, tick)) > min_step_db / 2 &&
            std::abs(change(tick - blur - 1, tick + blur)) > min_step_db) {
            d_steps.push_back({ tick * tick_rows, change(tick - blur - 1, tick + blur) });
            tick += 2 * blur;
        }
}

} // namespace gr::gpudsp::scan
