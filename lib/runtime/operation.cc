// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/operation.h"
#include <algorithm>
#include <numeric>

namespace gr::gpudsp::runtime {

stream_format stream_format::decimating(std::size_t in_bytes,
                                        std::size_t out_bytes,
                                        std::size_t decimation)
{
    stream_format format{ { in_bytes }, { out_bytes } };
    format.decimation = format.step = decimation;
    return format;
}

stream_format
stream_format::frames(std::size_t rows, std::size_t in_bytes, std::size_t out_bytes)
{
    stream_format format{ { in_bytes }, { out_bytes } };
    format.step = rows;
    format.takes_tail = format.is_frames = true;
    return format;
}

std::size_t stream_format::items_in(std::size_t bytes) const
{
    const auto total = [](const std::vector<std::size_t>& sizes) {
        return std::accumulate(sizes.begin(), sizes.end(), 0.0);
    };
    const double rate =
        static_cast<double>(interpolation) / static_cast<double>(decimation);
    const double out =
        optional_outputs ? static_cast<double>(outputs.front()) : total(outputs);
    return static_cast<std::size_t>(static_cast<double>(bytes) /
                                    std::max(total(inputs), out * rate));
}

} // namespace gr::gpudsp::runtime
