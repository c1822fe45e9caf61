// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Cross-correlations of consecutive batches, through transforms.

#include "device/backend.h"
#include "passive/inputs.h"

namespace gr::gpudsp::passive {

/*!
 * Row b of `out` is `sum signal[n] conj(reference[n - d])` over batch b, for each delay d
 * from 0. The last batch may be short.
 */
struct correlation_job {
    signal_view signal, reference;
    std::int64_t samples;
    sample* out;
    float gain = 1;
    const sample* weights =
        nullptr;  //!< If set, a further factor for each row of a frame.
    int rows = 1; //!< In a frame.

    GPUDSP_SHARED sample factor(std::int64_t row, int transform_size) const
    {
        const sample weight = weights ? weights[row % rows] : sample{ 1, 0 };
        const float scale = gain / static_cast<float>(transform_size);
        return { weight.re * scale, weight.im * scale };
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

class correlator
{
public:
    virtual ~correlator() = default;
    virtual void run(const correlation_job& job, dev::stream& stream) = 0;
};

std::unique_ptr<correlator> make_correlator_cpu(int batch, int delays);
std::unique_ptr<correlator> make_correlator_cuda(dev::device& gpu, int batch, int delays);

inline std::unique_ptr<correlator>
make_correlator(dev::device& device, int batch, int delays)
{
    return GPUDSP_BACKEND(device,
                          make_correlator_cpu(batch, delays),
                          make_correlator_cuda(device, batch, delays));
}

} // namespace gr::gpudsp::passive
