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
      d_patches(divide_up(rows.capacity / rows.scratch_rows(), seed_job::patch_rows) *
                divide_up(rows.scale.bins, seed_job::patch_cols)),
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
    const int tile_count = d_rows.rows() / length;
    seed_job job{ divide_up(tile_count, seed_job::patch_rows),
                  divide_up(bins, seed_job::patch_cols),
                  length,
                  0,
                  {},
                  d_seeds.device(),
                  d_count.device() };
    const auto add = [&](const float* tiles, int row_shift, int col_shift, int side) {
        const int box_cols = std::min(side, bins);
        job.kinds[job.kind_count++] = {
            tiles,
            tile_count >> row_shift,
            bins >> col_shift,
            row_shift,
            col_shift,
            side,
            box_cols,
            threshold(side * length << row_shift, box_cols << col_shift, floor_looks)
        };
    };

    take_ratios();
    add(d_rows.scratch(), 0, 0, 2);
    float* tiles = d_tiles.data();
    for (const auto& [index, row_shift, col_shift] : recipes) {
        const seed_job::kind from = job.kinds[index];
        const int rows = from.rows >> row_shift, cols = from.cols >> col_shift;
        d_rows.run(pool_job{
            rows, cols, from.tiles, from.cols, 1 << row_shift, 1 << col_shift, tiles });
        add(tiles, from.row_shift + row_shift, from.col_shift + col_shift, 2);
        tiles += rows * cols;
    }
    if (d_tests_cells)
        add(d_rows.scratch(), 0, 0, 1);

    d_first_kind = job;
    d_first_kind->kind_count = 1;
    list(job);
}

// The smallest tiles, as ratios to the noise. One with a masked cell is never detected.
void seeder::take_ratios()
{
    const int length = d_rows.scratch_rows();
    const cells in = d_rows.view();
    d_rows.run(pool_job{ d_rows.rows() / length,
                         in.bins,
                         in.power,
                         in.bins,
                         length,
                         1,
                         d_rows.scratch(),
                         0,
                         -INFINITY,
                         in.gain,
                         in.floor });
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
