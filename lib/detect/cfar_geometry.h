// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The geometry of the training window, shared by the CPU and GPU code.

#include "integers.h"
#include <gnuradio/gpudsp/cfar_settings.h>
#include <cmath>
#include <cstdint>

namespace gr::gpudsp {

constexpr int max_cfar_cells_per_side = 1 << 16;

GPUDSP_SHARED inline bool is_detection(float value, float threshold)
{
    return value > 0 && value >= threshold;
}

//! How many cells of each part of a window exist along one axis.
struct cfar_extent {
    int train_before, guard_before, guard_after, train_after;

    GPUDSP_SHARED int train() const { return train_before + train_after; }
    GPUDSP_SHARED int all() const { return train() + guard_before + guard_after + 1; }
};

struct cfar_axis : cfar_span {
    int size = 1;

    GPUDSP_SHARED int reach() const { return train + guard; }

    //! The cell that stands at \p position, which may lie outside; -1 if none does.
    GPUDSP_SHARED int source(int position) const
    {
        if (position >= 0 && position < size)
            return position;
        if (edge == cfar_edge::clamp)
            return position < 0 ? 0 : size - 1;
        if (edge == cfar_edge::wrap && position >= -size && position < 2 * size)
            return position < 0 ? position + size : position - size;
        return -1;
    }

    //! The neighbour one \p step from \p position (itself for 0), or -1 if none.
    GPUDSP_SHARED int neighbour(int position, int step) const
    {
        const int found = source(position + step);
        return step != 0 && found == position ? -1 : found;
    }

    GPUDSP_SHARED cfar_extent full() const { return { train, guard, guard, train }; }

    GPUDSP_SHARED cfar_extent extent(int position) const
    {
        if (edge != cfar_edge::shrink)
            return full();
        const int after = size - 1 - position;
        return { within(position - guard, train),
                 within(position, guard),
                 within(after, guard),
                 within(after - guard, train) };
    }

    //! Whether no window shrinks at \p count positions from \p first.
    GPUDSP_SHARED bool is_full(int first, int count) const
    {
        return edge != cfar_edge::shrink ||
               (first >= reach() && first + count + reach() <= size);
    }

    // Positions with the same extent are one kind: each near an edge, and all the rest.

    GPUDSP_SHARED int kinds() const
    {
        return edge == cfar_edge::shrink ? within(size, 2 * reach() + 1) : 1;
    }

    GPUDSP_SHARED int kind_of(int position) const
    {
        if (edge != cfar_edge::shrink)
            return 0;
        return position - within(position - reach(), size - kinds());
    }

    //! The first position of a kind, and for kinds() the size.
    int first_of(int kind) const
    {
        const int last_near = edge == cfar_edge::shrink ? reach() : 0;
        return kind <= last_near && kind < kinds() ? kind : kind + size - kinds();
    }

private:
    GPUDSP_SHARED static int within(int value, int maximum)
    {
        return value < 0 ? 0 : value < maximum ? value : maximum;
    }
};

//! One value for each group. A box has only the first two.
template <class T>
struct cfar_groups {
    T before, after, above, below;

    GPUDSP_SHARED T total() const { return before + after + above + below; }
};

//! In a window, these are offsets from the cell under test.
struct cfar_rectangle {
    int top, height, left, width;
};

/*
 * With `os`, a cell is a detection if it exceeds `rank` of its training cells by the
 * factor. A box is screened in patches of this size first: if the strongest cell of a
 * patch does not exceed that many in all of the patch's windows together, the patch holds
 * no detection. In noise that settles nearly all patches, at a twentieth of the work.
 */
constexpr int patch_rows = 4, patch_cols = 8;

struct cfar_geometry {
    cfar_axis rows, cols;
    cfar_window window;
    cfar_method method; //!< `median` is `os` here, with the middle rank.
    int rank;           //!< In the full window.

    //! Throws std::invalid_argument for the first value that breaks a rule.
    static cfar_geometry of(const cfar_2d_settings& settings);

    GPUDSP_SHARED cfar_groups<int> counts(cfar_extent row, cfar_extent col) const
    {
        if (window == cfar_window::cross)
            return {
                col.train_before, col.train_after, row.train_before, row.train_after
            };
        return { col.train_before * row.all() + col.guard_before * row.train() +
                     row.train_before,
                 col.train_after * row.all() + col.guard_after * row.train() +
                     row.train_after,
                 0,
                 0 };
    }

    GPUDSP_SHARED cfar_groups<int> counts(int row, int col) const
    {
        return counts(rows.extent(row), cols.extent(col));
    }

    GPUDSP_SHARED cfar_groups<int> full_counts() const
    {
        return counts(rows.full(), cols.full());
    }

    //! The value of a missing cell. It adds to no sum, and nothing exceeds it.
    GPUDSP_SHARED float missing() const { return method == cfar_method::os ? NAN : 0; }

    //! The rank among \p cells that exist; 0 if there are none.
    GPUDSP_SHARED int rank_among(int cells) const
    {
        const int full = full_counts().total();
        return cells == full
                   ? rank
                   : static_cast<int>(divide_up(std::int64_t{ rank } * cells, full));
    }

    //! The lowest rank of any of \p cells, which is that of a corner.
    GPUDSP_SHARED int min_rank(const cfar_rectangle& cells) const
    {
        if (rows.is_full(cells.top, cells.height) &&
            cols.is_full(cells.left, cells.width))
            return rank;
        int fewest = full_counts().total();
        for (int corner = 0; corner < 4; ++corner) {
            const int count = counts(cells.top + corner / 2 * (cells.height - 1),
                                     cells.left + corner % 2 * (cells.width - 1))
                                  .total();
            fewest = count < fewest ? count : fewest;
        }
        return rank_among(fewest);
    }

    /*!
     * The window is made of parts() rectangles. The even ones are the groups `before` and
     * `above`, and each odd one mirrors the one before it.
     */
    GPUDSP_SHARED int parts() const { return window == cfar_window::cross ? 4 : 6; }

    GPUDSP_SHARED cfar_rectangle part(int index) const
    {
        const int high = rows.reach(), wide = cols.reach();
        cfar_rectangle r{};
        if (window == cfar_window::cross)
            r = index < 2 ? cfar_rectangle{ 0, 1, -wide, cols.train }
                          : cfar_rectangle{ -high, rows.train, 0, 1 };
        else if (index < 2)
            r = { -high, 2 * high + 1, -wide, cols.train };
        else if (index < 4)
            r = { -high, rows.train, -cols.guard, cols.guard + 1 };
        else
            r = { rows.guard + 1, rows.train, -cols.guard, cols.guard };
        if (index % 2 == 1)
            r = { 1 - r.top - r.height, r.height, 1 - r.left - r.width, r.width };
        return r;
    }
};

/*!
 * The greater or the smaller, according to \p method. A NaN loses, and so an empty group,
 * whose mean is 0 / 0, drops out.
 */
GPUDSP_SHARED inline float choose(cfar_method method, float a, float b)
{
#ifdef __CUDA_ARCH__
    return method == cfar_method::go ? fmaxf(a, b) : fminf(a, b);
#else
    const float greater = a > b ? a : b, smaller = a < b ? a : b; // These vectorise.
    return std::isnan(b) ? a : method == cfar_method::go ? greater : smaller;
#endif
}

//! The noise for all methods but `os`. NaN if there is no training cell.
GPUDSP_SHARED inline float noise_of(cfar_method method,
                                    const cfar_groups<float>& sums,
                                    const cfar_groups<int>& counts)
{
    const auto mean = [](float sum, int count) {
        return sum / static_cast<float>(count);
    };
    if (method == cfar_method::ca)
        return mean(sums.total(), counts.total());
    return choose(
        method,
        choose(method, mean(sums.before, counts.before), mean(sums.after, counts.after)),
        choose(method, mean(sums.above, counts.above), mean(sums.below, counts.below)));
}

} // namespace gr::gpudsp
