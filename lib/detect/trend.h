// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "runtime/operation.h"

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
void check_trend_cuda(const trend_job<T>& job, dev::stream& stream);

template <class T>
void check_trend_cpu(const trend_job<T>& job)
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

//! Rows of \p T to rows of verdicts.
template <class T>
class trend_operation final : public runtime::operation
{
public:
    trend_operation(const dev::device& device, int cols, int duration)
        : d_device(device), d_cols(cols), d_duration(duration)
    {
    }

    static runtime::stream_format format_of(std::size_t cols)
    {
        runtime::stream_format format;
        format.inputs = { cols * sizeof(T) };
        format.outputs = { cols * sizeof(std::int32_t) };
        return format;
    }

    void enqueue(const runtime::piece& piece) override
    {
        const trend_job<T> job{ static_cast<const T*>(piece.in[0]),
                                static_cast<std::int32_t*>(piece.out[0]),
                                static_cast<std::int64_t>(piece.items),
                                d_cols,
                                d_duration };
        const auto on_cpu = [job] { check_trend_cpu(job); };
        if (job.out)
            GPUDSP_BACKEND(
                d_device, piece.stream.call(on_cpu), check_trend_cuda(job, piece.stream));
    }

private:
    const dev::device& d_device;
    const int d_cols, d_duration;
};

} // namespace gr::gpudsp
