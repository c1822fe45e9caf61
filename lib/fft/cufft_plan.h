// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "iq.h"
#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp {

/*!
 * A cuFFT plan for \p batch complex transforms that lie one after another.
 *
 * The library is loaded on first use. It is large, and most programs never need it.
 */
class cufft_plan
{
public:
    //! Whose memory a plan works in. If lent, work_in() must come before any transform.
    enum class work { own, lent };

    //! The inputs start \p hop apart, and may overlap. 0 stands for \p size.
    cufft_plan(
        dev::device& gpu, int size, int batch, work memory = work::own, int hop = 0);
    ~cufft_plan();

    cufft_plan(const cufft_plan&) = delete;
    cufft_plan& operator=(const cufft_plan&) = delete;

    //! Not scaled. \p out is \p in, or apart from it.
    void transform(const iq* in, iq* out, bool forward, dev::stream& stream) const;

    //! The GPU's memory that the plan needs to work in.
    std::size_t work_bytes() const { return d_work_bytes; }
    void work_in(void* memory);

private:
    //! Once this has run, a failure to plan frees the handle.
    explicit cufft_plan(dev::device& gpu);

    int d_handle = 0;
    std::size_t d_work_bytes = 0;
};

} // namespace gr::gpudsp
