// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The burst detector's work on cells. All jobs but the last are for for_each().

#include "device/for_each.h"
#include "integers.h"
#include <cfloat>
#include <cmath>

namespace gr::gpudsp::scan {

//! A spectrogram in device memory. A cell is negated once a signal explains it.
struct cells {
    float* power;
    int bins;
    const float *gain, *floor; //!< Of each row and each bin. Their product is the noise.

    GPUDSP_SHARED float& at(int row, int bin) const { return power[row * bins + bin]; }
    GPUDSP_SHARED float noise(int row, int bin) const { return gain[row] * floor[bin]; }
};

//! Copies rows, with zero in place of whatever is no power.
struct copy_job {
    const float* in;
    float* out;
    int cols;
    bool unmasks;
    int* saw_negative; //!< Null, or a negative_watch's flag.

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        const float value = in[row * cols + col];
        if (row == 0 && saw_negative && value < 0)
            *saw_negative = 1;
        const float power = unmasks ? fabsf(value) : value;
        out[row * cols + col] = power > 0 && power <= FLT_MAX ? power : 0;
    }
};

//! The mean log power of a sample of each tile's cells, which narrow signals barely move.
struct level_job {
    cells in;
    int cols, tile_rows, tile_bins, row_step, bin_step;
    float* out; //!< Infinite for a muted tile.

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        float sum = 0;
        int count = 0;
        for (int r = 0; r < tile_rows; r += row_step)
            for (int b = 0; b < tile_bins; b += bin_step)
                if (const float p = in.at(row * tile_rows + r, col * tile_bins + b);
                    p > 0) {
                    sum += logf(p);
                    ++count;
                }
        out[row * cols + col] = count > 0 ? sum / static_cast<float>(count) : INFINITY;
    }
};

//! The means of tiles, each of `depth` values in a column or in a row.
struct pool_job {
    const float* in;
    int in_cols, tile_rows, tile_cols;
    float* out;
    int cols = in_cols / tile_cols;
    float least = -FLT_MAX, below_least = -INFINITY; //!< What a lower value counts as.
    const float *gain = nullptr, *floor = nullptr; //!< Optional divisors, as in `cells`.

    GPUDSP_SHARED int depth() const { return tile_rows * tile_cols; }

    GPUDSP_SHARED float term(int row, int col, int index) const
    {
        const int step = tile_rows > 1 ? in_cols : 1;
        const float value =
            in[row * tile_rows * in_cols + index * step + col * tile_cols];
        return value < least ? below_least : value;
    }

    GPUDSP_SHARED float mean(int row, int col, float sum) const
    {
        const float noise = gain ? gain[row * tile_rows] * floor[col] : 1;
        return sum / (noise * static_cast<float>(depth()));
    }

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        float sum = 0;
        for (int index = 0; index < depth(); ++index)
            sum += term(row, col, index);
        out[row * cols + col] = mean(row, col, sum);
    }
};

//! Each column's least mean of `group` neighbouring rows, scaled by the first's weight.
struct least_job {
    const float* in;
    int count, cols, group;
    const float* weights; //!< Or null.
    float* out;

    GPUDSP_SHARED void operator()(int /*row*/, int col) const
    {
        float least = INFINITY;
        for (int r = 0; r + group <= count; ++r) {
            const float mean =
                (in[r * cols + col] + in[(r + group - 1) * cols + col]) / 2;
            const float weighted = weights ? mean * weights[r] : mean;
            least = weighted < least ? weighted : least;
        }
        out[col] = least;
    }
};

//! A running median. It narrows towards the ends, so that it follows a filter's slope.
struct median_job {
    static constexpr int max_reach = 7, min_reach = 2;
    const float* in;
    float* out;
    int cols;

    GPUDSP_SHARED void operator()(int /*row*/, int col) const
    {
        const int room = col < cols - 1 - col ? col : cols - 1 - col;
        const int reach = room > max_reach   ? max_reach
                          : room < min_reach ? min_reach
                                             : room;
        float sorted[2 * max_reach + 1];
        int count = 0;
        for (int c = col < reach ? 0 : col - reach; c <= col + reach && c < cols; ++c) {
            int at = count++;
            for (; at > 0 && sorted[at - 1] > in[c]; --at)
                sorted[at] = sorted[at - 1];
            sorted[at] = in[c];
        }
        out[col] = sorted[count / 2];
    }
};

//! A box of cells whose mean is too high for noise.
struct seed {
    float ratio;
    int row, bin;
    int rows, bins;
};

/*!
 * Lists at most one seed for each patch of the first kind of tile: the best box that
 * begins in it, of the first kind that has any.
 */
struct seed_job {
    static constexpr int max_kinds = 7, patch_rows = 16, patch_cols = 8;

    struct tiling {
        const float* tiles;
        int rows, cols;
        int row_shift, col_shift; //!< A tile is 2 to these powers of the first kind's.
    };

    //! Boxes of `box_rows` by `box_cols` neighbouring tiles, which are 1 or 2.
    struct kind : tiling {
        int box_rows, box_cols;
        float threshold;
    };

    int tile_rows; //!< Of the first kind, which is one bin wide.
    seed* out;
    int* count;
    int kind_count = 0;
    kind kinds[max_kinds]{};

    GPUDSP_SHARED void operator()(int row, int col, int first_kind = 0) const
    {
        for (int index = first_kind; index < kind_count; ++index)
            if (const seed best = best_in(kinds[index], row, col); best.rows > 0) {
#ifdef __CUDA_ARCH__
                out[atomicAdd(count, 1)] = best;
#else
                out[(*count)++] = best;
#endif
                return;
            }
    }

private:
    GPUDSP_SHARED seed best_in(const kind& k, int row, int col) const
    {
        const auto first = [](int position, int shift) {
            return ((position - 1) >> shift) + 1;
        };
        const int row_end = first((row + 1) * patch_rows, k.row_shift);
        const int col_end = first((col + 1) * patch_cols, k.col_shift);
        const int right = k.box_cols - 1, below = (k.box_rows - 1) * k.cols;
        seed best{ k.threshold, 0, 0, 0, 0 };
        for (int r = first(row * patch_rows, k.row_shift);
             r < row_end && r + k.box_rows <= k.rows;
             ++r)
            for (int c = first(col * patch_cols, k.col_shift);
                 c < col_end && c + right < k.cols;
                 ++c) {
                const float* tile = k.tiles + r * k.cols + c;
                const float mean =
                    (tile[0] + tile[right] + tile[below] + tile[below + right]) / 4;
                if (mean > best.ratio)
                    best = { mean,
                             r * tile_rows << k.row_shift,
                             c << k.col_shift,
                             k.box_rows * tile_rows << k.row_shift,
                             k.box_cols << k.col_shift };
            }
        return best;
    }
};

//! Whether any cell of each seed is masked.
struct recheck_job {
    cells in;
    const seed* seeds;
    bool* out;

    GPUDSP_SHARED void operator()(int /*row*/, int col) const
    {
        const seed s = seeds[col];
        bool is_masked = false;
        for (int r = s.row; r < s.row + s.rows && !is_masked; ++r)
            for (int b = s.bin; b < s.bin + s.bins; ++b)
                is_masked = is_masked || in.at(r, b) < 0;
        out[col] = is_masked;
    }
};

struct row_leak {
    int row;
    float factor;
};

//! Masks the cells that a signal explains: its leak into their bin, times their row's.
struct mask_job {
    //! The power of noise exceeds its mean by this factor in one cell of 3000.
    static constexpr float headroom = 8;

    cells in;
    int first_bin;
    const row_leak* row_leaks;
    const float* bin_leaks;

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        const int r = row_leaks[row].row, b = first_bin + col;
        const float leak = row_leaks[row].factor * bin_leaks[col];
        const float power = in.at(r, b), noise = in.noise(r, b);
        const bool is_explained = 4 * leak > noise && power < headroom * (leak + noise);
        in.at(r, b) = is_explained ? -fabsf(power) : power;
    }
};

// These have faster loops of their own.
void run_on_cpu(const grid_job<pool_job>& job);
void run_on_cpu(const grid_job<seed_job>& job);

//! Totals over the cells of a line that are not masked.
struct line_sum {
    float power, noise, cells;
    float peak; //!< Of a row: the highest ratio of power to noise.
    float own;  //!< Of a bin: the power above the noise in the block's own rows.

    float excess() const { return power - noise; }

    GPUDSP_SHARED void add(const line_sum& other)
    {
        power += other.power;
        noise += other.noise;
        cells += other.cells;
        own += other.own;
        peak = other.peak > peak ? other.peak : peak;
    }
};

//! The line_sum of each row of a box, or of each bin.
struct sum_job {
    cells in; //!< From the box's corner on.
    int rows, bins;
    int own_begin, own_end; //!< Rows, from the same corner.
    bool by_row;
    float least; //!< Lower cells are left out: 0 for the masked ones.
    line_sum* out;

    GPUDSP_SHARED line_sum term(int row, int bin) const
    {
        const float weight = in.at(row, bin) < least ? 0 : 1;
        const float own = row >= own_begin && row < own_end ? 1 : 0;
        const float power = weight * fabsf(in.at(row, bin)), noise = in.noise(row, bin);
        return {
            power, weight * noise, weight, power / noise, own * (power - weight * noise)
        };
    }
};

void run_on_cpu(const sum_job& job);
void run_on_cuda(const sum_job& job, dev::stream& stream);

} // namespace gr::gpudsp::scan
