// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "integers.h"

namespace gr::gpudsp {

template <class T>
struct trend_job {
    const T* in;
    std::int32_t* out;
    std::int64_t rows;
    int cols;
    int duration;

    /*!
     * \p rises is how many non-zero cells have come since the last that fell, this one
     * included. A fall is in reach for `duration` of them, starting with its own.
     */
    GPUDSP_SHARED std::int32_t
    verdict(int col, T value, bool has_earlier, int rises) const
    {
        return col < duration     ? 0
               : value == 0       ? -1
               : !has_earlier     ? 0
               : rises < duration ? -2
                                  : 1;
    }
};

template <class T>
void run_on_cuda(const trend_job<T>& job, dev::stream& stream);

template <class T>
void run_on_cpu(const trend_job<T>& job)
{
    for (std::int64_t at = 0, row = 0; row < job.rows; ++row) {
        T earlier = 0;
        int rises = job.duration;
        for (int col = 0; col < job.cols; ++col, ++at) {
            const T value = job.in[at];
            if (value != 0)
                rises = earlier != 0 && value < earlier ? 0 : rises + 1;
            job.out[at] = job.verdict(col, value, earlier != 0, rises);
            earlier = value != 0 ? value : earlier;
        }
    }
}

} // namespace gr::gpudsp
