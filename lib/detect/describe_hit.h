// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

/*
 * What is listed about a detection. A `Team` is the threads that describe one together:
 *
 *   visit(rectangle, action)   calls action(down, right) for this thread's share
 *   sum(value)                 over the threads
 *   select(visit, rank)        the rank-th smallest, from 1, of the values that
 *                              visit(action) gives to action. A NaN counts as infinity.
 */

#include "detect/hit_list.h"

namespace gr::gpudsp {

//! Where a parabola through three log powers peaks; 0 if there is no such parabola.
GPUDSP_SHARED inline float vertex(float before, float centre, float after)
{
    const float rise = logf(centre / before), fall = logf(centre / after);
    const float offset = 0.5F * (rise - fall) / (rise + fall);
    return offset >= -0.5F && offset <= 0.5F ? offset : 0;
}

/*!
 * The cells around a peak that lie as far from it as training cells do: a grid of the
 * window's four corners and its four arms, without the guard cells between them.
 */
class peak_surroundings
{
public:
    GPUDSP_SHARED peak_surroundings(const cfar_job& job, int frame, int row, int col)
        : d_job(job), d_frame(frame), d_row(row), d_col(col)
    {
        // About 1000 cells give the noise to 0.2 dB, so more would only take longer.
        const cfar_axis &rows = job.geometry.rows, &cols = job.geometry.cols;
        const int limit = rows.size > 1 && cols.size > 1 ? 16 : 512;
        d_high = arm_length(rows, limit);
        d_wide = arm_length(cols, limit);
    }

    //! Sets the peak's `floor` and `ridge`.
    template <class Team>
    GPUDSP_SHARED void measure(Team& team, detection& peak) const
    {
        const auto visit = [&](auto action) {
            team.visit({ -d_high, 2 * d_high + 1, -d_wide, 2 * d_wide + 1 },
                       [&](int down, int right) { action(at(down, right)); });
        };
        int present = 0;
        visit([&](float value) { present += std::isnan(value) ? 0 : 1; });
        present = team.sum(present);
        if (present == 0)
            return;
        const float median = team.select(visit, divide_up(present, 2));

        // Of noise, one cell in a thousand is ten times the median. The rest are echoes.
        int count = 0;
        float sum = 0;
        visit([&](float value) {
            count += value <= 10 * median ? 1 : 0;
            sum += value <= 10 * median ? value : 0;
        });
        peak.floor = team.sum(sum) / static_cast<float>(team.sum(count));

        // Sidelobes vary by about 10 dB from one cell to the next.
        const float raised = median + (peak.power - median) / 10;
        peak.ridge = (is_ridge(0, -1, raised) || is_ridge(0, 1, raised) ? 1 : 0) +
                     (is_ridge(-1, 0, raised) || is_ridge(1, 0, raised) ? 2 : 0);
    }

private:
    //! Even an axis without training cells gets some, which lead away from the sidelobes.
    GPUDSP_SHARED static int arm_length(const cfar_axis& axis, int limit)
    {
        const int wanted = axis.train < 8 ? 8 : axis.train < limit ? axis.train : limit;
        const int room =
            (axis.edge == cfar_edge::wrap ? (axis.size - 1) / 2 : axis.size - 1) -
            axis.guard;
        return room < 0 ? 0 : wanted < room ? wanted : room;
    }

    //! The cell at an offset. A NaN past an edge, even a clamped one, which repeats.
    GPUDSP_SHARED float cell(int down, int right) const
    {
        const auto is_past = [](const cfar_axis& axis, int position) {
            return axis.edge != cfar_edge::wrap &&
                   (position < 0 || position >= axis.size);
        };
        const int row = d_row + down, col = d_col + right;
        return is_past(d_job.geometry.rows, row) || is_past(d_job.geometry.cols, col)
                   ? NAN
                   : d_job.cell(d_frame, row, col);
    }

    //! The same in the grid, and a NaN for the peak itself.
    GPUDSP_SHARED float at(int down, int right) const
    {
        const auto skip = [](int step, int guard) {
            return step > 0 ? step + guard : step < 0 ? step - guard : 0;
        };
        return down == 0 && right == 0 ? NAN
                                       : cell(skip(down, d_job.geometry.rows.guard),
                                              skip(right, d_job.geometry.cols.guard));
    }

    /*!
     * Whether most of an arm is above \p raised. Another target's main lobe covers less.
     * The peak's own, which falls steadily to below that level, does not count. Each gap
     * between raised cells counts as one, since a phase code's sidelobes have nulls
     * between them.
     */
    GPUDSP_SHARED bool is_ridge(int down, int right, float raised) const
    {
        const int guard =
            down != 0 ? d_job.geometry.rows.guard : d_job.geometry.cols.guard;
        const int end = guard + (down != 0 ? d_high : d_wide);
        int cells = 0, covered = 0;
        bool is_falling = true;
        float before = cell(0, 0);
        for (int step = 1; step <= end;
             step = step < guard && !is_falling ? guard : step + 1) {
            const float value = cell(step * down, step * right);
            is_falling = is_falling && value < before;
            if (step > guard) {
                cells += std::isnan(value) ? 0 : 1;
                if (value > raised)
                    covered += covered > 0 && !(before > raised) ? 2 : 1;
                else if (is_falling)
                    covered = 0;
            }
            before = value;
        }
        return 2 * covered > cells;
    }

    const cfar_job& d_job;
    const int d_frame, d_row, d_col;
    int d_high, d_wide; //!< The arms' lengths.
};

//! The noise of a cell by `os`. An engine has only counted how many cells it exceeds.
template <class Team>
GPUDSP_SHARED float
ranked_noise(Team& team, const cfar_job& job, int frame, int row, int col)
{
    const cfar_geometry& geometry = job.geometry;
    const auto visit = [&](auto action) {
        for (int index = 0; index < geometry.parts(); ++index)
            team.visit(geometry.part(index), [&](int down, int right) {
                action(job.cell(frame, row + down, col + right));
            });
    };
    return job.noise_scale *
           team.select(visit, geometry.rank_among(geometry.counts(row, col).total()));
}

//! The detection at a place in a job's outputs.
template <class Team>
GPUDSP_SHARED detection
describe(Team& team, const cfar_job& job, int place, hit_origin origin)
{
    const cfar_axis &rows = job.geometry.rows, &cols = job.geometry.cols;
    const int line = place / job.out_cols, frame = line / rows.size;
    const int row = line % rows.size, col = job.first_col + place % job.out_cols;

    // Past an edge there is a neighbour only if the axis wraps.
    const auto neighbour = [&](int down, int right) {
        const int r = rows.neighbour(row, down), c = cols.neighbour(col, right);
        return r < 0 || c < 0 ? 0 : job.frame(frame)[r * cols.size + c];
    };
    detection hit{};
    hit.frame = origin.frame + frame;
    hit.row = row;
    hit.col = origin.col + col - job.first_col;
    hit.power = job.verdict[place];
    hit.floor = hit.noise = job.geometry.method == cfar_method::os
                                ? ranked_noise(team, job, frame, row, col)
                                : job.hit_noise[place];
    hit.peak = true;
    for (int i = 0; i < 4; ++i) {
        const int down = i / 3 - 1, right = i % 3 - 1;
        hit.peak = hit.peak && !(neighbour(down, right) >= hit.power) &&
                   !(neighbour(-down, -right) > hit.power);
    }
    if (hit.peak) {
        hit.row_frac = vertex(neighbour(-1, 0), hit.power, neighbour(1, 0));
        hit.col_frac = vertex(neighbour(0, -1), hit.power, neighbour(0, 1));
        if (job.measures_peaks)
            peak_surroundings(job, frame, row, col).measure(team, hit);
    }
    return hit;
}

} // namespace gr::gpudsp
