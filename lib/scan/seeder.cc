// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/seeder.h"
#include "detect/gamma_distribution.h"
#include <boost/math/special_functions/beta.hpp>
#include <tuple>

namespace gr::gpudsp::scan {
namespace {

// Further kinds of tile, each made from an earlier one, and 8 times as long or as wide.
struct tile_recipe {
    int from, row_shift, col_shift;
};
constexpr tile_recipe recipes[] = {
    { 0, 3, 0 }, { 0, 0, 3 }, { 1, 0, 3 }, { 1, 3, 0 }, { 2, 0, 3 }
};

// Real noise is not quite the model's: it drifts, and has ripple that the floor misses.
constexpr double margin = 1.3, min_ratio = 2;

} // namespace

seeder::seeder(dev::device& device, spectrogram& rows, double pfa, bool tests_cells)
    : d_rows(rows),
      d_pfa(pfa),
      d_tests_cells(tests_cells),
      // Two kinds have an eighth as many tiles as the first, and three a 64th.
      d_tiles(device, rows.capacity / rows.min_run * rows.scale.bins / 3),
      d_seeds(device,
              divide_up(rows.capacity / rows.min_run, seed_job::patch_rows) *
                  divide_up(rows.scale.bins, seed_job::patch_cols)),
      d_masked(device, d_seeds.size()),
      d_count(device, 1)
{
}

// The ratio of two means of noise has the F distribution.
float seeder::threshold(int rows, int bins, double floor_looks) const
{
    const bool is_cell = bins == 1 && rows == d_rows.min_run;
    const double looks = d_rows.scale.looks_in(rows, bins);
    const double rate = is_cell ? d_pfa : std::max(d_pfa * d_pfa, 1e-60);
    double rest = 0;
    const double share =
        boost::math::ibetac_inv(looks, floor_looks, rate, &rest, plain_double());
    const double ratio = share / rest * floor_looks / looks;
    return static_cast<float>(is_cell ? ratio : std::max(margin * ratio, min_ratio));
}

void seeder::search(double floor_looks, const visitor& visit)
{
    const int bins = d_rows.scale.bins, length = d_rows.min_run;
    seed_job job{ length, d_seeds.data(), d_count.data() };
    const auto add = [&](const float* tiles, int row_shift, int col_shift, int side) {
        const int rows = d_rows.rows() / length >> row_shift, cols = bins >> col_shift;
        const int wide = std::min(side, bins);
        const float limit =
            threshold(side * length << row_shift, wide << col_shift, floor_looks);
        job.kinds[job.kind_count++] = { tiles,     rows, cols, row_shift,
                                        col_shift, side, wide, limit };
    };

    // The smallest tiles, as ratios to the noise. One with a masked cell is never
    // detected.
    pool_job ratios = d_rows.pooling(length);
    ratios.least = 0;
    ratios.gain = d_rows.view().gain;
    ratios.floor = d_rows.view().floor;
    for_each(ratios, d_rows.rows() / length, bins, d_rows.stream());
    add(ratios.out, 0, 0, 2);
    float* tiles = d_tiles.data();
    for (const auto& [index, row_shift, col_shift] : recipes) {
        const seed_job::kind from = job.kinds[index];
        const pool_job pool{
            from.tiles, from.cols, 1 << row_shift, 1 << col_shift, tiles
        };
        for_each(pool, from.rows >> row_shift, pool.cols, d_rows.stream());
        add(tiles, from.row_shift + row_shift, from.col_shift + col_shift, 2);
        tiles += (from.rows >> row_shift) * pool.cols;
    }
    if (d_tests_cells)
        add(ratios.out, 0, 0, 1);
    if (!visit_seeds(job, visit))
        return;

    // A patch's seed may have hidden a weaker signal beside it.
    for_each(ratios, d_rows.rows() / length, bins, d_rows.stream());
    job.kind_count = 1;
    visit_seeds(job, visit);
}

// False if there is none, or if the visitor has had enough.
bool seeder::visit_seeds(const seed_job& job, const visitor& visit)
{
    dev::stream& stream = d_rows.stream();
    stream.zero(d_count.data(), sizeof(int));
    const int rows = divide_up(job.kinds[0].rows, seed_job::patch_rows);
    for_each(job, rows, divide_up(job.kinds[0].cols, seed_job::patch_cols), stream);
    const int total = *d_count.fetch(stream, 1);
    seed* seeds = d_seeds.fetch(stream, total);
    std::sort(seeds, seeds + total, [](const seed& a, const seed& b) {
        return std::tie(b.ratio, a.row, a.bin) < std::tie(a.ratio, b.row, b.bin);
    });
    d_seeds.upload(stream, total);

    // Most seeds belong to a signal that is masked by now, so they are checked in
    // batches.
    constexpr int min_batch = 128;
    for (int next = 0, batch = min_batch; next < total;) {
        const int count = std::min(batch, total - next);
        const recheck_job recheck{ d_rows.view(),
                                   d_seeds.data() + next,
                                   d_masked.data() };
        for_each(recheck, 1, count, stream);
        const bool* masked = d_masked.fetch(stream, count);
        const int skipped = std::find(masked, masked + count, false) - masked;
        next += skipped;
        if (skipped < count && !visit(seeds[next++]))
            return false;
        batch = skipped < count ? min_batch : 4 * batch;
    }
    return total > 0;
}

} // namespace gr::gpudsp::scan
