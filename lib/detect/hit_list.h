// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_engine.h"
#include <gnuradio/gpudsp/detection.h>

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

/*!
 * Runs CFAR jobs so that their detections end up in a list in device memory, from which
 * only those that are wanted leave it.
 */
class hit_list
{
public:
    hit_list(dev::device& device, std::size_t cells)
        : d_verdict(device, cells), d_noise(device, cells)
    {
    }
    virtual ~hit_list() = default;

    //! A job's frames follow the earlier ones, or if it \p continues_row, its columns do.
    void
    run(const cfar_engine& engine, cfar_job job, bool continues_row, dev::stream& stream);

    //! False between a job and take(), and so after a fault there.
    bool is_empty() const { return d_next.frame == 0 && d_next.col == 0; }

    //! New detections, up to \p maximum per frame, the strongest first. Peaks are the
    //! last to be left out. All jobs must have finished.
    const ranked_hits& take(std::size_t maximum);

private:
    //! Adds those among the \p cells of a job that wrote `verdict` and `hit_noise`.
    virtual void
    collect(const cfar_job& job, int cells, hit_origin origin, dev::stream& stream) = 0;
    //! Empties the list, keeping \p maximum per frame, by priority and then by strength.
    virtual void rank(int frames, std::size_t maximum, ranked_hits& result) = 0;

    const dev::array<float> d_verdict, d_noise;
    hit_origin d_next;
    ranked_hits d_result;
};

// For at most \p frames of \p rows by \p cols cells between calls of take().
std::unique_ptr<hit_list>
make_hit_list(dev::device& device, int frames, int rows, int cols);
std::unique_ptr<hit_list>
make_hit_list_cuda(dev::device& gpu, int frames, int rows, int cols);

//! Which detections a full list keeps first: peaks, those on a ridge, and other cells.
GPUDSP_SHARED inline int priority_of(const detection& hit)
{
    return !hit.peak ? 2 : hit.ridge != 0 ? 1 : 0;
}

} // namespace gr::gpudsp
