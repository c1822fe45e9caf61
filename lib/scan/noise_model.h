// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/spectrogram.h"
#include <boost/math/special_functions/gamma.hpp>

namespace gr::gpudsp::scan {

/*!
 * Estimates a spectrogram's noise as a floor for each bin times a gain for each row.
 *
 * The floor is each bin's quietest stretch, in this block of rows and the earlier ones.
 * That holds the signals that never pause, so peaks are then cut off it. The gain is
 * measured in each tick of a few rows, on a sample of the cells in each of some bands.
 */
class noise_model
{
public:
    //! \p train is a stretch's rows, and \p look_back those that the floor remembers.
    noise_model(spectrogram& block, int train, int look_back)
        : d_block(block),
          d_train(train),
          d_span(divide_up(look_back, block.capacity - 2 * block.margin)),
          d_recent(std::min({ d_span, max_recent, (1 << 25) / d_bins })),
          d_history(dev::array<float>::zeros(block.device, 2 * d_recent * d_bins)),
          d_block_levels(2 * d_recent),
          d_weights(block.device, 2 * d_recent),
          d_quietest(block.device, d_bins),
          d_median(block.device, d_bins),
          d_levels(block.device, (block.capacity / d_tick_rows + 1) * d_bands)
    {
    }

    // What update() has found.
    curve floor, gain;
    double looks = 1; //!< The independent values behind one bin of the floor.
    std::vector<std::pair<int, double>> steps; //!< Of the gain: a row, and decibels.

    //! Sets the spectrogram's noise. False if its rows are muted or too few.
    bool update()
    {
        if (d_block.first_row == 0) {
            std::fill(d_block_levels.begin(), d_block_levels.end(), 0);
            d_blocks = 0;
        }
        if (d_block.rows.size() < 2 * d_scale.span_rows() || !update_floor())
            return false;
        update_gain();
        d_block.set_noise(gain, floor);
        return true;
    }

    //! Whether most of the band is higher in those rows than just before or after them.
    bool is_lifted(range rows) const
    {
        constexpr double min_lift = 2.5;
        constexpr int outside = 3;           // Ticks.
        const auto mean = [&](range ticks) { // NaN for none.
            ticks = ticks.within(d_lift.extent());
            return d_lift.sum(ticks) / ticks.size();
        };
        const int first = rows.begin / d_tick_rows;
        const int end = divide_up(rows.end, d_tick_rows);
        const double limit = mean({ first, end }) / min_lift;
        return mean({ first - outside, first }) < limit ||
               mean({ end, end + outside }) < limit;
    }

private:
    //! Of `value(i)`, on a few thousand at most. Signals only add power, so this is the
    //! noise's own if they cover under three quarters.
    template <class Function>
    static float lower_quartile(int count, Function value)
    {
        std::vector<float> values;
        for (int i = 0; i < count; i += count / 2048 + 1)
            values.push_back(value(i));
        const auto quartile = values.begin() + values.size() / 4;
        std::nth_element(values.begin(), quartile, values.end());
        return *quartile;
    }

    //! The same of the least of \p count noise powers of mean 1 and so many \p looks.
    static double quartile_of_least(double count, double looks)
    {
        const double share = -std::expm1(std::log(0.75) / count);
        return boost::math::gamma_p_inv(looks, share) / looks;
    }

    static int rows_per_tick(const resolution& scale)
    {
        constexpr double tick_seconds = 0.002, min_looks = 400;
        int rows = std::max(scale.rows_in(tick_seconds), 1);
        while (scale.looks_in(rows, scale.bins) < min_looks)
            rows += 1 + rows / 8;
        return rows;
    }

    curve fetch(const dev::mirrored<float>& bins) const
    {
        const float* host = bins.fetch(d_stream, d_bins);
        return { d_block.bins, [host](int bin) { return host[bin]; } };
    }

    bool update_floor()
    {
        // Stretches overlap by half: each is two neighbouring runs.
        const int rows = d_block.rows.end, half = std::min(d_train, rows) / 2;
        const int length = std::min(std::max(half, d_block.min_run), rows);
        const int runs = rows / length, group = half > 0 && runs > 1 ? 2 : 1;
        const curve own = quietest_runs(length, group);
        const float level = lower_quartile(d_bins, [&](int bin) { return own[bin]; });
        if (!std::isnormal(level))
            return false;
        add_history(level);
        const median_job median{ d_quietest.data(), d_median.data(), d_bins };
        for_each(median, 1, d_bins, d_stream);
        cut_peaks(fetch(d_median));

        // The least of many means lies below the mean, by a known factor.
        const double stretches = (runs - group) * (group == 2 ? 0.75 : 1) + 1;
        const float factor =
            lower_quartile(d_bins, [&](int bin) { return own[bin] / floor[bin]; }) /
            quartile_of_least(stretches, d_scale.looks_in(group * length, 1));
        looks = d_scale.looks_in(group * length, 2 * median_job::max_reach + 1) *
                (1 + std::log(stretches));
        for (float& bin : floor.values)
            bin = std::clamp(bin * factor, FLT_MIN, FLT_MAX);

        constexpr float faint = 1.5, strong = 10;
        const curve ever = fetch(d_quietest);
        range& spike = d_block.dc_spike;
        spike = d_scale.has_zero ? admit_dc_spike(ever, faint) : range{};
        // Packets at zero may leave no stretch quiet. A strong line shows between them.
        const int zero = d_bins / 2, brief = std::max(d_tick_rows, d_block.min_run);
        if (d_scale.has_zero && spike.size() == 0 && brief < length &&
            ever[zero] > strong * floor[zero])
            spike = admit_dc_spike(quietest_runs(brief, 1), strong);
        return std::isnormal(factor);
    }

    //! Each bin's least mean over \p group neighbouring runs of \p length rows.
    curve quietest_runs(int length, int group)
    {
        // A run with a muted cell is infinite, and so never the quietest.
        pool_job pool = d_block.pooling(length);
        pool.least = FLT_MIN;
        pool.below_least = INFINITY;
        const int runs = d_block.rows.end / length;
        for_each(pool, runs, d_bins, d_stream);
        find_quietest(pool.out, runs, group, nullptr);
        return fetch(d_quietest);
    }

    void find_quietest(const float* in, int rows, int group, const float* weights)
    {
        const least_job job{ in, rows, d_bins, group, weights, d_quietest.data() };
        for_each(job, 1, d_bins, d_stream);
    }

    // Earlier blocks give only the shape, and a large change of gain alters that too.
    void add_history(float level)
    {
        const auto keep = [&](std::size_t slot) {
            float* const row = d_history.data() + slot * d_bins;
            d_stream.copy(row, d_quietest.data(), d_quietest.bytes());
            d_block_levels[slot] = level;
        };
        keep(d_blocks % d_recent);
        const int stride = divide_up(d_span, d_recent);
        if (stride > 1 && d_blocks % stride == 0)
            keep(d_recent + d_blocks / stride % d_recent);
        ++d_blocks;
        for (int slot = 0; slot < 2 * d_recent; ++slot) {
            const float ratio = level / d_block_levels[slot];
            d_weights.host()[slot] = ratio > 0.5 && ratio < 2 ? ratio : INFINITY;
        }
        d_weights.upload(d_stream, 2 * d_recent);
        find_quietest(d_history.data(), 2 * d_recent, 1, d_weights.data());
    }

    // Under a clear peak and its flanks, the floor is that at their foot.
    void cut_peaks(const curve& quiet)
    {
        // A passband's ripple stays within this. A narrower peak above it is a signal.
        constexpr float max_ripple = 2;
        constexpr int peaks_per_band = 3;
        const curve valleys = opening(quiet, d_bins / peaks_per_band);
        const auto height = [&](int bin) { return quiet[bin] / valleys[bin]; };
        floor = quiet;
        for (int bin = 0; bin < d_bins; ++bin) {
            range peak{ bin, bin };
            bool is_clear = false;
            for (; peak.end < d_bins && height(peak.end) > max_ripple; ++peak.end)
                is_clear = is_clear || height(peak.end) > max_ripple * max_ripple;
            const range flanks =
                is_clear ? peak.widened(peak.size() / 4 + 1).within(d_block.bins) : peak;
            float limit = max_ripple;
            for (int at = flanks.begin; at < flanks.end; ++at)
                limit = std::min(limit, height(at));
            for (int at = flanks.begin; at < flanks.end; ++at)
                floor[at] = std::min(floor[at], limit * valleys[at]);
            bin = peak.end;
        }
        for (float& bin : floor.values)
            bin = std::clamp(bin, FLT_MIN, FLT_MAX);
    }

    // A line near zero becomes part of the floor. A modulated signal there has no such
    // flanks. Returns the line's bins.
    range admit_dc_spike(const curve& quietest, float min_height)
    {
        constexpr float flank = 0.02F;
        const auto around = [&](int bin, int reach) {
            return range{ bin, bin + 1 }.widened(reach).within(d_block.bins);
        };
        const int lobe = std::lround(2 * d_scale.noise_bandwidth);
        const range near =
            around(d_bins / 2, std::min<double>(dc_hertz / d_scale.bin_hertz, d_bins));
        const auto at = [&](int bin) { return quietest[std::clamp(bin, 0, d_bins - 1)]; };
        for (int peak = near.begin; peak < near.end; ++peak) {
            // The lower side shows the line's shape, as a neighbour may lie on the other.
            const auto side = [&](int offset) {
                return std::min(at(peak - offset), at(peak + offset));
            };
            const float noise = floor[peak], top = at(peak);
            const bool is_line =
                top >= std::max({ at(peak - 1), at(peak + 1), min_height * noise }) &&
                top <= FLT_MAX && side(lobe) - noise < flank * (top - noise);
            if (!is_line)
                continue;
            const range line = around(peak, lobe - 1);
            for (int bin = line.begin; bin < line.end; ++bin) {
                const int offset = std::abs(bin - peak);
                const float level = offset > 1 ? side(offset - 1) : at(bin);
                const float raised = std::min(level, at(bin)) + noise;
                floor[bin] = std::max(floor[bin], std::min(raised, top));
            }
            return line;
        }
        return {};
    }

    // By what factor most bands have stood above their lowest for a time, in each tick.
    curve band_rise(range ticks, int min_ticks) const
    {
        std::vector<curve> rises;
        for (int band = 0; band < d_bands; ++band) {
            const auto level = [&](int tick) {
                return d_levels.host()[tick * d_bands + band];
            };
            auto& rise = rises.emplace_back(opening({ ticks, level }, min_ticks)).values;
            const float lowest = *std::min_element(rise.begin(), rise.end());
            for (float& value : rise)
                value = std::isinf(value) ? INFINITY : value - lowest;
        }
        return curve(ticks, [&](int tick) {
            const auto rise = [&](int band) { return rises[band][tick]; };
            return std::exp(lower_quartile(d_bands, rise));
        });
    }

    void update_gain()
    {
        constexpr int cells_per_level = 128;
        constexpr int blur = 2;              // The ticks to which a step's time is known.
        constexpr float steady_gain = 1.15F; // The scatter of the gain's estimate.
        constexpr double min_step_db = 2.5;
        const int rows = d_block.rows.end, height = std::min(d_tick_rows, rows);
        const int ticks = rows / height, width = d_bins / d_bands;
        const int bin_step = divide_up(width, cells_per_level / 2);
        const int row_step =
            divide_up(height * divide_up(width, bin_step), cells_per_level);
        const level_job job{ d_block.view(), d_bands,  height,         width,
                             row_step,       bin_step, d_levels.data() };
        for_each(job, ticks, d_bands, d_stream);
        d_levels.fetch(d_stream, ticks * d_bands);
        d_lift = band_rise({ 0, ticks }, 1);
        const int wide_ticks = divide_up(d_scale.rows_in(max_wide_seconds), height);
        curve rise = band_rise({ 0, ticks }, wide_ticks + 1);

        // The floor was measured in the quietest stretch, so that is where the gain is 1.
        const int stretch = std::clamp(d_train / height, 1, ticks);
        float quietest = INFINITY;
        for (auto at = rise.values.begin(); at + stretch <= rise.values.end(); ++at)
            quietest = std::min(quietest, std::accumulate(at, at + stretch, 0.0F));
        for (float& factor : rise.values) {
            factor *= static_cast<float>(stretch) / quietest;
            factor = factor > steady_gain && std::isfinite(factor) ? factor : 1;
        }
        const curve highest = dilation(rise, blur);
        const auto tick_of = [&](int row) { return std::min(row / height, ticks - 1); };
        gain = { d_block.rows, [&](int row) { return highest[tick_of(row)]; } };

        steps.clear();
        const auto at = [&](int tick) { return rise[std::clamp(tick, 0, ticks - 1)]; };
        const auto change = [&](int a, int b) { return 10 * std::log10(at(b) / at(a)); };
        for (int tick = 1; tick < ticks; ++tick)
            if (std::abs(change(tick - 1, tick)) > min_step_db / 2 &&
                std::abs(change(tick - blur - 1, tick + blur)) > min_step_db) {
                steps.emplace_back(tick * height, change(tick - blur - 1, tick + blur));
                tick += 2 * blur;
            }
    }

    static constexpr int max_bands = 32, max_recent = 32;

    spectrogram& d_block;
    const resolution& d_scale = d_block.scale;
    dev::stream& d_stream = d_block.stream();
    const int d_bins = d_scale.bins, d_bands = std::clamp(d_bins / 8, 1, max_bands);
    const int d_train, d_tick_rows = rows_per_tick(d_scale);

    //! Of `d_span` blocks, it remembers the most recent, and as many spread over all.
    const int d_span, d_recent;
    const dev::array<float> d_history; //!< [block][bin]: the quietest stretches.
    std::vector<float> d_block_levels; //!< Their lower quartiles; 0 for none.
    std::size_t d_blocks = 0;
    const dev::mirrored<float> d_weights, d_quietest, d_median, d_levels;
    curve d_lift; //!< How far most of the band has risen in each tick.
};

} // namespace gr::gpudsp::scan
