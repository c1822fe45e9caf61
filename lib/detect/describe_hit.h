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
        const int rows = job.geometry.rows.train, cols = job.geometry.cols.train;
        const int limit = rows > 0 && cols > 0 ? 16 : 512;
        d_high = rows < limit ? rows : limit;
        d_wide = cols < limit ? cols : limit;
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
        visit([&](float cell) { present += std::isnan(cell) ? 0 : 1; });
        present = team.sum(present);
        if (present == 0)
            return;
        const float median = team.select(visit, divide_up(present, 2));

        // Of noise, one cell in a thousand is ten times the median. The others are
        // echoes.
        int count = 0;
        float sum = 0;
        visit([&](float cell) {
            count += cell <= 10 * median ? 1 : 0;
            sum += cell <= 10 * median ? cell : 0;
        });
        peak.floor = team.sum(sum) / static_cast<float>(team.sum(count));

        // Sidelobes vary by about 10 dB from one cell to the next.
        const float raised = median + (peak.power - median) / 10;
        peak.ridge = (is_ridge(0, -1, raised) || is_ridge(0, 1, raised) ? 1 : 0) +
                     (is_ridge(-1, 0, raised) || is_ridge(1, 0, raised) ? 2 : 0);
    }

private:
    //! -1 where there is no cell. A clamped edge would repeat the peak itself.
    GPUDSP_SHARED static int locate(const cfar_axis& axis, int peak, int step)
    {
        const int position = peak + step +
                             (step > 0   ? axis.guard
                              : step < 0 ? -axis.guard
                                         : 0);
        const int found = axis.source(position);
        return axis.edge == cfar_edge::clamp && found != position ? -1 : found;
    }

    //! A NaN for the peak itself, and past an edge.
    GPUDSP_SHARED float at(int down, int right) const
    {
        const int row = locate(d_job.geometry.rows, d_row, down),
                  col = locate(d_job.geometry.cols, d_col, right);
        return row < 0 || col < 0 || (down == 0 && right == 0)
                   ? NAN
                   : d_job.frame(d_frame)[row * d_job.geometry.cols.size + col];
    }

    /*!
     * Whether most of an arm is above \p raised. Another target's main lobe covers less.
     * Each gap between raised cells counts as one, since a phase code's sidelobes have
     * nulls between them.
     */
    GPUDSP_SHARED bool is_ridge(int down, int right, float raised) const
    {
        int cells = 0, covered = 0;
        bool was_raised = false;
        for (int step = 1; step <= (down != 0 ? d_high : d_wide); ++step) {
            const float cell = at(step * down, step * right);
            cells += std::isnan(cell) ? 0 : 1;
            if (cell > raised)
                covered += covered > 0 && !was_raised ? 2 : 1;
            was_raised = cell > raised;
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
