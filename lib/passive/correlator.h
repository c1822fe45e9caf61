// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Cross-correlations of consecutive batches, through transforms.

#include "device/backend.h"
#include "iq.h"
#include <cmath>

namespace gr::gpudsp::passive {

//! A stream whose older samples lie in one array, and its newer ones in another.
struct signal_view {
    const iq *older, *newer;
    std::int64_t first_newer;
    const iq* mean = nullptr; //!< If set, it is subtracted.

    GPUDSP_SHARED signal_view from(std::int64_t n) const
    {
        return { older + n, newer + n, first_newer - n, mean };
    }

    GPUDSP_SHARED const iq* address(int n) const
    {
        return (n < first_newer ? older : newer) + n;
    }
    GPUDSP_SHARED iq offset() const { return mean ? *mean : iq{}; }

    //! A sample that is not finite, or whose products would not be, reads as zero.
    //! Otherwise the transforms would spread it over a whole map.
    static GPUDSP_SHARED iq cleaned(iq x, iq offset)
    {
        return fabsf(x.re) + fabsf(x.im) < 1e12F ? x - offset : iq{};
    }

    GPUDSP_SHARED iq operator[](int n) const { return cleaned(*address(n), offset()); }

    //! Sets points \p begin to \p end of a transform's \p size, and zeros the others.
    void load(std::complex<float>* points, int begin, int end, int size) const
    {
        std::fill(points, points + begin, 0);
        for (int n = begin; n < end; ++n)
            as_iq(points)[n] = (*this)[n];
        std::fill(points + end, points + size, 0);
    }
};

/*!
 * Row b of `out` is `sum signal[n] conj(reference[n - d])` over batch b, for each delay d
 * from 0. The last batch may be short.
 */
struct correlation_job {
    signal_view signal, reference;
    std::int64_t samples;
    iq* out;
    float gain = 1;
    const iq* weights = nullptr; //!< If set, a further factor for each row of a frame.
    int rows = 1;                //!< In a frame.

    GPUDSP_SHARED iq factor(std::int64_t row, int transform_size) const
    {
        const iq weight = weights ? weights[row % rows] : iq{ 1, 0 };
        return weight * (gain / static_cast<float>(transform_size));
    }
};

/*!
 * The delays are taken `width` at a time, and a batch `hop` samples at a time. The
 * spectra of a batch's segments are summed, so one inverse transform serves them all.
 */
struct correlation_plan {
    correlation_plan(int batch_size, int delay_count, int transform_size)
        : batch(batch_size),
          delays(delay_count),
          size(transform_size),
          width(std::min(delays, std::max(size / 2, size - batch + 1))),
          hop(size - width + 1),
          parts(divide_up(delays, width))
    {
    }

    int batch, delays, size, width, hop, parts;
};

//! Enqueues a job.
using correlator = std::function<void(const correlation_job&, dev::stream&)>;

correlator make_correlator_cpu(int batch, int delays);
correlator make_correlator_cuda(dev::device& gpu, int batch, int delays);

inline correlator make_correlator(dev::device& device, int batch, int delays)
{
    return GPUDSP_BACKEND(device,
                          make_correlator_cpu(batch, delays),
                          make_correlator_cuda(device, batch, delays));
}

} // namespace gr::gpudsp::passive
