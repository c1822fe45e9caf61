// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_engine.h"
#include "device/backend.h"
#include <gnuradio/gpudsp/detection.h>
#include <tuple>
#include <vector>

namespace gr::gpudsp {

//! Where a job's cells lie among all that a list covers.
struct hit_origin {
    int frame = 0;
    int col = 0;
};

struct ranked_hits {
    std::vector<unsigned> counts; //!< For each frame, all its detections.
    std::vector<detection> hits;  //!< Frame after frame.
    int crowded_frames = 0;       //!< Those of which a peak is missing.
};

//! Gathers detections in device memory, so that only those that are wanted leave it.
class hit_list
{
public:
    virtual ~hit_list() = default;

    //! Adds those of a job that wrote `verdict` and `hit_noise`, earlier on the stream.
    virtual void collect(const cfar_job& job, hit_origin origin, dev::stream& stream) = 0;

    //! Empties the list, keeping \p maximum per frame, by priority and then by strength.
    //! All jobs must have finished.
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

//! Which detections a full list keeps first: peaks, those on a ridge, and other cells.
GPUDSP_SHARED inline int priority_of(const detection& hit)
{
    return !hit.peak ? 2 : hit.ridge != 0 ? 1 : 0;
}

inline bool is_stronger(const detection& a, const detection& b)
{
    return std::tie(b.power, a.row, a.col) < std::tie(a.power, b.row, b.col);
}

} // namespace gr::gpudsp
