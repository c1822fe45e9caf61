// SPDX-License-Identifier: GPL-3.0-or-later

#include "integers.h"
#include <gnuradio/gpudsp/operation.h>
#include <numeric>

namespace gr::gpudsp {

stream_format stream_format::sync(std::size_t in_bytes, std::size_t out_bytes)
{
    return { { in_bytes }, { out_bytes } };
}

stream_format stream_format::decimating(std::size_t in_bytes,
                                        std::size_t out_bytes,
                                        std::size_t decimation)
{
    stream_format format = sync(in_bytes, out_bytes);
    format.decimation = format.step = decimation;
    return format;
}

stream_format
stream_format::framed(std::size_t rows, std::size_t in_bytes, std::size_t out_bytes)
{
    stream_format format = sync(in_bytes, out_bytes);
    format.step = rows;
    format.takes_tail = true;
    format.frames = framing::zero_short;
    return format;
}

std::size_t stream_format::outputs_for(std::size_t input_items) const
{
    return divide_up(input_items * interpolation, decimation);
}

std::size_t stream_format::inputs_for(std::size_t output_items) const
{
    return output_items / interpolation * decimation +
           output_items % interpolation * decimation / interpolation;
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

} // namespace gr::gpudsp
