// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A passive radar's two inputs, with the samples before each chunk.

#include "filter/delay_line.h"
#include "integers.h"
#include <gnuradio/gpudsp/operation.h>
#include <cmath>
#include <complex>

namespace gr::gpudsp::passive {

struct alignas(8) sample {
    float re, im;
};

//! A stream whose older samples lie in one array, and its newer ones in another.
struct signal_view {
    const sample *older, *newer;
    std::int64_t first_newer;
    const sample* mean = nullptr; //!< If set, it is subtracted.

    GPUDSP_SHARED signal_view from(std::int64_t n) const
    {
        return { older + n, newer + n, first_newer - n, mean };
    }

    GPUDSP_SHARED const sample* address(int n) const
    {
        return (n < first_newer ? older : newer) + n;
    }
    GPUDSP_SHARED sample offset() const { return mean ? *mean : sample{}; }

    //! A sample that is not finite, or whose products would not be, reads as zero.
    //! Otherwise the transforms would spread it over a whole map.
    static GPUDSP_SHARED sample cleaned(sample x, sample offset)
    {
        return fabsf(x.re) + fabsf(x.im) < 1e12F
                   ? sample{ x.re - offset.re, x.im - offset.im }
                   : sample{};
    }

    GPUDSP_SHARED sample operator[](int n) const
    {
        return cleaned(*address(n), offset());
    }

    //! Sets points \p begin to \p end of a transform's \p size, and zeros the others.
    void load(std::complex<float>* points, int begin, int end, int size) const
    {
        std::fill(points, points + begin, 0);
        for (int n = begin; n < end; ++n) {
            const sample x = (*this)[n];
            points[n] = { x.re, x.im };
        }
        std::fill(points + end, points + size, 0);
    }
};

//! The delays that a block spans, in samples.
struct delay_range {
    //! Throws std::invalid_argument if there are more than \p max_count.
    delay_range(int delay_min, int delay_max, int max_count);

    int first, count;
    int lag;   //!< What makes negative delays causal.
    int reach; //!< The age of the oldest sample that is read.
};

class inputs
{
public:
    inputs(dev::device& device, const delay_range& delays)
        : d_lag(delays.lag),
          d_past{ { { device, delays.reach * sizeof(sample) },
                    { device, delays.reach * sizeof(sample) } } }
    {
    }

    //! Input \p port of \p chunk, delayed by the lag.
    signal_view lagged(const chunk& chunk, int port) const
    {
        const char* end = d_past[port].data() + d_past[port].size();
        return signal_view{ reinterpret_cast<const sample*>(end),
                            chunk.input<sample>(port),
                            0 }
            .from(-d_lag);
    }

    //! Follows the work on each chunk.
    void advance(const chunk& chunk)
    {
        for (const int port : { 0, 1 })
            d_past[port].append(
                chunk.stream, chunk.in[port], chunk.items * sizeof(sample));
    }

    void clear(dev::stream& stream)
    {
        for (delay_line& line : d_past)
            line.clear(stream);
    }

private:
    const int d_lag;
    std::array<delay_line, 2> d_past;
};

} // namespace gr::gpudsp::passive
