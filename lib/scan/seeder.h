// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/gamma_distribution.h"
#include "scan/piece.h"
#include <boost/math/special_functions/beta.hpp>

namespace gr::gpudsp::scan {

/*!
 * Finds where signals may be: CFAR on the means of boxes of several shapes, so that a
 * short, wide burst and a long, narrow carrier each meet one that suits them.
 */
class seeder
{
public:
    static constexpr int max_grown = 1024; //!< In one block.

    struct findings {
        std::vector<piece> pieces;
        int seeds = 0;
        //! If there were too many, the ratio to the noise of the strongest left out.
        std::optional<double> cutoff;
    };

    /*!
     * A box is detected in noise as rarely as two cells would both be at \p pfa. With
     * \p tests_cells, single cells are tested too, at \p pfa.
     */
    seeder(spectrogram& block, double pfa, bool tests_cells)
        : d_block(block),
          d_pfa(pfa),
          d_tests_cells(tests_cells),
          // Two kinds have an eighth as many tiles as the first, and three a 64th.
          d_tiles(block.device, block.capacity / block.min_run * block.bins.end / 3),
          d_seeds(block.device,
                  divide_up(block.capacity / block.min_run, seed_job::patch_rows) *
                      divide_up(block.bins.end, seed_job::patch_cols)),
          d_masked(block.device, d_seeds.size()),
          d_count(block.device, 1)
    {
    }

    //! Grows the seeds, the strongest first, given the looks behind the noise.
    findings search(double floor_looks)
    {
        const int bins = d_block.bins.end, length = d_block.min_run;
        const int runs = d_block.rows.end / length;
        seed_job job{ length, d_seeds.data(), d_count.data() };
        const auto add = [&](const seed_job::tiling& tiles, int side) {
            const int wide = std::min(side, bins);
            const int rows = side * length << tiles.row_shift;
            const float limit = threshold(rows, wide << tiles.col_shift, floor_looks);
            job.kinds[job.kind_count++] = { tiles, side, wide, limit };
        };

        // The smallest tiles, as ratios to the noise. A masked cell rules its tile out.
        pool_job ratios = d_block.pooling(length);
        ratios.least = 0;
        ratios.gain = d_block.view().gain;
        ratios.floor = d_block.view().floor;
        for_each(ratios, runs, bins, d_stream);
        add({ ratios.out, runs, bins, 0, 0 }, 2);

        float* out = d_tiles.data();
        for (const auto& [earlier, taller, wider] : recipes) {
            const seed_job::tiling from = job.kinds[earlier];
            const int rows = from.rows >> taller, cols = from.cols >> wider;
            const pool_job pool{ from.tiles, from.cols, 1 << taller, 1 << wider, out };
            for_each(pool, rows, cols, d_stream);
            add({ out, rows, cols, from.row_shift + taller, from.col_shift + wider }, 2);
            out += rows * cols;
        }
        if (d_tests_cells)
            add(job.kinds[0], 1);
        findings found;
        grow_seeds(job, found);

        // A patch's seed may have hidden a weaker signal beside it.
        if (found.seeds > 0 && !found.cutoff) {
            for_each(ratios, runs, bins, d_stream);
            job.kind_count = 1;
            grow_seeds(job, found);
        }
        return found;
    }

private:
    //! Further kinds of tile: the earlier kind, and log2 of how much longer and wider.
    static constexpr int recipes[][3]{
        { 0, 3, 0 }, { 0, 0, 3 }, { 1, 0, 3 }, { 1, 3, 0 }, { 2, 0, 3 }
    };

    // The ratio of two means of noise has the F distribution.
    float threshold(int rows, int bins, double floor_looks) const
    {
        // Real noise drifts, and has ripple that the floor misses.
        constexpr double margin = 1.3, min_ratio = 2;
        const bool is_cell = bins == 1 && rows == d_block.min_run;
        const double looks = d_block.scale.looks_in(rows, bins);
        const double rate = is_cell ? d_pfa : std::max(d_pfa * d_pfa, 1e-60);
        double rest = 0;
        const double share =
            boost::math::ibetac_inv(looks, floor_looks, rate, &rest, plain_double());
        const double ratio = share / rest * floor_looks / looks;
        return static_cast<float>(is_cell ? ratio : std::max(margin * ratio, min_ratio));
    }

    void grow_seeds(const seed_job& job, findings& found)
    {
        d_stream.zero(d_count.data(), sizeof(int));
        const int rows = divide_up(job.kinds[0].rows, seed_job::patch_rows);
        for_each(job, rows, divide_up(job.kinds[0].cols, seed_job::patch_cols), d_stream);
        const int total = *d_count.fetch(d_stream, 1);
        seed* seeds = d_seeds.fetch(d_stream, total);
        std::sort(seeds, seeds + total, [](const seed& a, const seed& b) {
            return std::tie(b.ratio, a.row, a.bin) < std::tie(a.ratio, b.row, b.bin);
        });
        d_seeds.upload(d_stream, total);
        for (int next = 0; !found.cutoff && (next = unmasked(next, total)) < total;) {
            const seed at = seeds[next++];
            const box start{ { at.row, at.row + at.rows }, { at.bin, at.bin + at.bins } };
            if (found.seeds++ == max_grown)
                found.cutoff = at.ratio;
            else if (auto grown = grow(d_block, start, at.ratio))
                found.pieces.push_back(std::move(*grown));
        }
    }

    //! The first seed from \p next on that has no masked cell, or else \p end. Most
    //! belong to a signal that is masked by now, so they are checked in growing batches.
    int unmasked(int next, int end)
    {
        for (int batch = 128; next < end; next += batch, batch *= 4) {
            const int count = std::min(batch, end - next);
            const recheck_job job{ d_block.view(),
                                   d_seeds.data() + next,
                                   d_masked.data() };
            for_each(job, 1, count, d_stream);
            const bool* masked = d_masked.fetch(d_stream, count);
            if (const int at = std::find(masked, masked + count, false) - masked;
                at < count)
                return next + at;
        }
        return end;
    }

    spectrogram& d_block;
    dev::stream& d_stream = d_block.stream();
    const double d_pfa;
    const bool d_tests_cells;
    const dev::array<float> d_tiles;
    const dev::mirrored<seed> d_seeds;
    const dev::mirrored<bool> d_masked;
    const dev::mirrored<int> d_count;
};

} // namespace gr::gpudsp::scan
