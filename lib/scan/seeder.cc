// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/seeder.h"
#include "detect/gamma_distribution.h"
#include <boost/math/special_functions/beta.hpp>
#include <tuple>

namespace gr::gpudsp::scan {
namespace {

// A kind of tile is `step` times as long or as wide as the kind that it is made from.
constexpr int step = 8;
struct tile_recipe {
    int from, rows, cols;
};
constexpr tile_recipe recipes[] = {
    { 0, step, 1 }, { 0, 1, step }, { 1, 1, step }, { 1, step, 1 }, { 2, 1, step }
};

// Real noise is not quite the model's: it drifts, and has ripple that the floor misses.
constexpr double margin = 1.3, min_ratio = 2;

} // namespace

seeder::seeder(dev::device& device, spectrogram& rows, double pfa, bool tests_cells)
    : d_rows(rows),
      d_pfa(pfa),
      d_tests_cells(tests_cells),
      d_patch_rows(2 * step * rows.scratch_rows()),
      d_patches(divide_up(rows.capacity, d_patch_rows) *
                divide_up(rows.scale.bins, step)),
      // Two kinds have an eighth as many tiles as the first, and three a 64th.
      d_tiles(device, rows.capacity / rows.scratch_rows() * rows.scale.bins / 3),
      d_seeds(device, d_patches),
      d_masked(device, d_patches),
      d_count(device, 1)
{
}

// The ratio of two means of noise has the F distribution.
float seeder::threshold(int rows, int bins, double floor_looks) const
{
    const bool is_cell = bins == 1 && rows == d_rows.scratch_rows();
    const double looks = d_rows.scale.looks_in(rows, bins);
    const double rate = is_cell ? d_pfa : std::max(d_pfa * d_pfa, 1e-60);
    double rest = 0;
    const double share =
        boost::math::ibetac_inv(looks, floor_looks, rate, &rest, plain_double());
    const double ratio = share / rest * floor_looks / looks;
    return static_cast<float>(is_cell ? ratio : std::max(margin * ratio, min_ratio));
}

void seeder::search(double floor_looks)
{
    const int bins = d_rows.scale.bins, length = d_rows.scratch_rows();
    seed_job job{ divide_up(d_rows.rows(), d_patch_rows),
                  divide_up(bins, step),
                  d_patch_rows,
                  step,
                  0,
                  {},
                  d_seeds.device(),
                  d_count.device() };
    const auto add = [&](const float* tiles, int tile_rows, int tile_bins, int side) {
        const int box_cols = std::min(side, bins);
        job.kinds[job.kind_count++] = {
            tiles,
            d_rows.rows() / tile_rows,
            bins / tile_bins,
            tile_rows,
            tile_bins,
            side,
            box_cols,
            threshold(side * tile_rows, box_cols * tile_bins, floor_looks)
        };
    };

    take_ratios();
    add(d_rows.scratch(), length, 1, 2);
    float* tiles = d_tiles.data();
    for (const tile_recipe& recipe : recipes) {
        const seed_job::kind from = job.kinds[recipe.from];
        const int rows = from.rows / recipe.rows, cols = from.cols / recipe.cols;
        d_rows.run(pool_job{
            rows, cols, from.tiles, from.cols, recipe.rows, recipe.cols, tiles });
        add(tiles, from.tile_rows * recipe.rows, from.tile_bins * recipe.cols, 2);
        tiles += rows * cols;
    }
    if (d_tests_cells)
        add(d_rows.scratch(), length, 1, 1);

    d_first_kind = job;
    d_first_kind->kind_count = 1;
    list(job);
}

void seeder::take_ratios()
{
    const int length = d_rows.scratch_rows();
    d_rows.run(ratio_job{ d_rows.rows() / length,
                          d_rows.scale.bins,
                          d_rows.view(),
                          length,
                          d_rows.scratch() });
}

void seeder::list(const seed_job& job)
{
    dev::stream& stream = d_rows.stream();
    stream.zero(d_count.device(), sizeof(int));
    d_rows.run(job);
    const int count = *d_count.download(stream, 1);
    seed* seeds = d_seeds.download(stream, count);
    std::sort(seeds, seeds + count, [](const seed& a, const seed& b) {
        return std::tie(b.ratio, a.row, a.bin) < std::tie(a.ratio, b.row, b.bin);
    });
    d_seeds.upload(stream, count);
    d_next = 0;
}

// Most seeds belong to a signal that is masked by now, so they are checked in batches.
std::optional<seed> seeder::next()
{
    for (int batch = 128; d_next < *d_count.host(); batch *= 4) {
        const int count = std::min(batch, *d_count.host() - d_next);
        d_rows.run(recheck_job{
            1, count, d_rows.view(), d_seeds.device() + d_next, d_masked.device() });
        const bool* masked = d_masked.download(d_rows.stream(), count);
        const auto skipped = std::find(masked, masked + count, false) - masked;
        d_next += static_cast<int>(skipped);
        if (skipped < count)
            return d_seeds.host()[d_next++];
    }
    // A patch's seed may have hidden a weaker signal beside it, so they are searched
    // again.
    const auto again = std::exchange(d_first_kind, std::nullopt);
    if (!again || d_next == 0)
        return {};
    take_ratios();
    list(*again);
    return next();
}

} // namespace gr::gpudsp::scan
