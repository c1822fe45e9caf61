// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_engine.h"
#include "device/backend.h"
#include <gnuradio/gpudsp/detection.h>
#include <vector>

namespace gr::gpudsp {

//! Where a job's cells lie among all that a list covers.
struct hit_origin {
    int frame = 0;
    int col = 0;
};

struct ranked_hits {
    std::vector<unsigned> counts; //!< For each frame, all its detections.
    std::vector<detection> hits;  //!< Frame after frame, the strongest first.
};

//! Gathers detections in device memory, so that only those that are wanted leave it.
class hit_list
{
public:
    virtual ~hit_list() = default;

    //! Adds those of a job that wrote `verdict` and `hit_noise`, earlier on the stream.
    virtual void collect(const cfar_job& job, hit_origin origin, dev::stream& stream) = 0;

    //! Empties the list, keeping \p maximum per frame. All jobs must have finished.
    virtual void rank(int frames, std::size_t maximum, ranked_hits& result) = 0;
};

// For up to \p frames frames of \p rows by \p cols cells.
std::unique_ptr<hit_list> make_hit_list_cpu();
std::unique_ptr<hit_list>
make_hit_list_cuda(dev::device& gpu, int frames, int rows, int cols);

inline std::unique_ptr<hit_list>
make_hit_list(dev::device& device, int frames, int rows, int cols)
{
    return GPUDSP_BACKEND(
        device, make_hit_list_cpu(), make_hit_list_cuda(device, frames, rows, cols));
}

//! Where a parabola through three log powers peaks; 0 if there is no such parabola.
GPUDSP_SHARED inline float vertex(float before, float centre, float after)
{
    const float rise = logf(centre / before), fall = logf(centre / after);
    const float offset = 0.5F * (rise - fall) / (rise + fall);
    return offset >= -0.5F && offset <= 0.5F ? offset : 0;
}

//! The detection at a place in a job's outputs.
GPUDSP_SHARED inline detection describe(const cfar_job& job, int place, hit_origin origin)
{
    const cfar_axis &rows = job.geometry.rows, &cols = job.geometry.cols;
    const int line = place / job.out_cols, frame = line / rows.size;
    const int row = line % rows.size, col = place % job.out_cols;

    // Past an edge there is a neighbour only if the axis wraps.
    const auto neighbour = [&](int down, int right) {
        const int r = rows.neighbour(row, down),
                  c = cols.neighbour(job.first_col + col, right);
        return r < 0 || c < 0 ? 0 : job.frame(frame)[r * cols.size + c];
    };
    detection hit{ origin.frame + frame,
                   row,
                   origin.col + col,
                   job.verdict[place],
                   job.hit_noise[place],
                   0,
                   0,
                   true };
    for (int i = 0; i < 4; ++i) {
        const int down = i / 3 - 1, right = i % 3 - 1;
        hit.peak = hit.peak && !(neighbour(down, right) >= hit.power) &&
                   !(neighbour(-down, -right) > hit.power);
    }
    if (hit.peak) {
        hit.row_frac = vertex(neighbour(-1, 0), hit.power, neighbour(1, 0));
        hit.col_frac = vertex(neighbour(0, -1), hit.power, neighbour(0, 1));
    }
    return hit;
}

} // namespace gr::gpudsp
