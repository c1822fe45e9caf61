// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The stateless core of the CFAR detectors.

#include "detect/cfar_geometry.h"
#include "device/backend.h"
#include <algorithm>
#include <vector>

namespace gr::gpudsp {

struct cfar_job {
    //! The engine's own, except that a stream's frames vary in `cols.size`.
    cfar_geometry geometry;
    float factor;
    const float* in;
    std::int64_t frames;

    //! Only these columns are evaluated, and the outputs' rows hold only them.
    int first_col;
    int out_cols;

    // Each output may be null.
    float* verdict;
    float* threshold;
    float* hit_noise; //!< Written only at detections, and with `os` perhaps not at all.

    const float* factors; //!< If not null, cfar_factors::by_kind, in place of `factor`.
    int col_kinds;        //!< The length of its rows.
    float min_factor;     //!< No cell has a lower one.
    float noise_scale;    //!< See cfar_factors.

    bool measures_peaks; //!< Whether listed peaks get their `floor` and `ridge`.

    int* saw_negative; //!< In pinned host memory; set if a tested cell is negative.

    GPUDSP_SHARED const float* frame(std::int64_t index) const
    {
        return in + index * geometry.rows.size * geometry.cols.size;
    }

    //! Whether patches are screened. See patch_rows.
    bool is_screened() const
    {
        return geometry.method == cfar_method::os && !threshold &&
               geometry.window == cfar_window::box && geometry.rows.size > 1;
    }

    //! The cell that the edge rules put at a position, or \p missing.
    GPUDSP_SHARED float cell(int index, int row, int col, float missing = NAN) const
    {
        row = geometry.rows.source(row);
        col = geometry.cols.source(col);
        return row < 0 || col < 0 ? missing
                                  : frame(index)[row * geometry.cols.size + col];
    }

    GPUDSP_SHARED float factor_at(int row, int col) const
    {
        return factors ? factors[geometry.rows.kind_of(row) * col_kinds +
                                 geometry.cols.kind_of(col)]
                       : factor;
    }

    GPUDSP_SHARED std::int64_t place(std::int64_t frame, int row, int col) const
    {
        return (frame * geometry.rows.size + row) * out_cols + (col - first_col);
    }

    GPUDSP_SHARED void
    record(std::int64_t at, float value, float noise, float cell_factor) const
    {
        const bool is_hit = is_detection(value, cell_factor * noise);
        if (verdict)
            verdict[at] = is_hit ? value : 0;
        if (threshold)
            threshold[at] = cell_factor * noise;
        if (hit_noise && is_hit)
            hit_noise[at] = noise;
    }
};

// With a larger argument, nvcc 13 spills registers in the kernels, which costs 13 %.
static_assert(sizeof(cfar_job) <= 128);

//! Enqueues a job.
using cfar_engine = std::function<void(const cfar_job&, dev::stream&)>;

//! \p widest is the max number of columns that a job evaluates.
cfar_engine make_cfar_cpu(const cfar_geometry& geometry, int widest);
cfar_engine make_cfar_cuda(dev::device& gpu, const cfar_geometry& geometry);

//! The CPU's `Team`; see describe_hit.h.
struct lone_thread {
    std::vector<float> cells; //!< Scratch space for select().

    template <class Action>
    static void visit(const cfar_rectangle& part, Action action)
    {
        for (int down = part.top; down < part.top + part.height; ++down)
            for (int right = part.left; right < part.left + part.width; ++right)
                action(down, right);
    }

    template <class T>
    static T sum(T value)
    {
        return value;
    }

    template <class Visit>
    float select(Visit visit, int rank)
    {
        cells.clear();
        visit(
            [this](float cell) { cells.push_back(std::isnan(cell) ? INFINITY : cell); });
        std::nth_element(cells.begin(), cells.begin() + (rank - 1), cells.end());
        return cells[rank - 1];
    }
};

} // namespace gr::gpudsp
