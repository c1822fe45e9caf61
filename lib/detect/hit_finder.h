// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/hit_list.h"
#include <gnuradio/gpudsp/device.h>
#include <algorithm>

namespace gr::gpudsp {

//! Runs CFAR jobs so that their detections end up in a list. Its memory is fixed.
class hit_finder
{
public:
    //! Covers at most \p frames of \p rows by \p cols cells between calls of take().
    hit_finder(dev::device& device, int frames, int rows, int cols)
        : d_verdict(device, static_cast<std::size_t>(frames) * rows * cols),
          d_noise(device, d_verdict.size()),
          d_list(make_hit_list(device, frames, rows, cols))
    {
    }

    //! A job's frames follow the earlier ones, or if it \p continues_row, its columns do.
    void run(cfar_engine& engine, cfar_job job, bool continues_row, dev::stream& stream)
    {
        job.hit_noise = d_noise.data();
        if (!job.verdict)
            job.verdict = d_verdict.data();
        engine.run(job, stream);
        d_list->collect(job, d_next, stream);
        if (continues_row)
            d_next.col += job.out_cols;
        else
            d_next.frame += static_cast<int>(job.frames);
    }

    //! False between a job and take(), and so after a fault there.
    bool is_empty() const { return d_next.frame == 0 && d_next.col == 0; }

    //! New detections, up to \p maximum per frame, the strongest first. Peaks are the
    //! last to be left out. All jobs must have finished.
    const ranked_hits& take(std::size_t maximum)
    {
        // The one more tells whether a peak is among the rest.
        d_list->rank(d_next.frame + (d_next.col > 0 ? 1 : 0), maximum + 1, d_result);
        d_next = {};
        d_result.crowded_frames = 0;
        auto from = d_result.hits.begin(), to = from;
        for (const unsigned count : d_result.counts) {
            const auto kept =
                static_cast<std::ptrdiff_t>(std::min<std::size_t>(count, maximum));
            const auto end = to == from ? to + kept : std::copy_n(from, kept, to);
            from += kept;
            if (count > maximum)
                d_result.crowded_frames += (from++)->peak ? 1 : 0;
            for (auto run = to; run != end;) { // Each priority's run is in order.
                const auto next = std::is_sorted_until(run, end, is_stronger);
                std::inplace_merge(to, run, next, is_stronger);
                run = next;
            }
            to = end;
        }
        d_result.hits.erase(to, d_result.hits.end());
        return d_result;
    }

private:
    const dev::array<float> d_verdict, d_noise;
    const std::unique_ptr<hit_list> d_list;
    hit_origin d_next;
    ranked_hits d_result;
};

} // namespace gr::gpudsp
