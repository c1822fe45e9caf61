// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/output_window.h"
#include <algorithm>

namespace gr::gpudsp::runtime {

static constexpr seconds span{ 0.05 };

output_window::output_window(std::size_t minimum,
                             std::size_t capacity,
                             clock::time_point now)
    : d_min(std::min(minimum, capacity)),
      d_capacity(capacity),
      d_older{ 0, now },
      d_newer{ 0, now }
{
}

// Never extrapolates: a reader that takes one gulp and sleeps is not a fast one.
std::size_t output_window::recently_read(std::uint64_t read, clock::time_point now)
{
    if (now - d_newer.time >= span) {
        d_older = d_newer;
        d_newer = { read, now };
    }
    const double share = span / std::max<seconds>(span, now - d_older.time);
    return static_cast<std::size_t>(static_cast<double>(read - d_older.read) * share);
}

std::size_t output_window::room(const state& buffer, clock::time_point now)
{
    const std::size_t window = std::clamp(
        std::min(recently_read(buffer.read, now), buffer.queued + buffer.tag_room),
        d_min,
        d_capacity);
    const std::size_t free = window - std::min(window, buffer.queued);

    // While the readers are well supplied, let room gather for a call worth making.
    if (buffer.queued >= d_min && free < std::min(buffer.wanted, window / 4))
        return 0;
    return std::min(free, buffer.wanted);
}

} // namespace gr::gpudsp::runtime
