// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/filter_base.h"

namespace gr::gpudsp {

// This much history fits the small buffer of a block added under lock(). A longer past
// is kept by the operation.
static constexpr std::size_t max_history = 2048;

runtime::stream_format block_format(const fir_settings& settings)
{
    runtime::stream_format format = settings.format();
    format.step = divide_up(format.decimation, format.interpolation);
    format.takes_tail = settings.skips_start;
    format.memory = divide_up(settings.taps.size(), format.interpolation) - 1;
    if (!settings.skips_start)
        format.history = std::min(format.memory, max_history - 1);
    return format;
}

} // namespace gr::gpudsp
