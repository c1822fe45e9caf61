// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/batching.h"
#include <algorithm>

namespace gr::gpudsp::runtime {
namespace {

constexpr std::size_t gpu_batch_bytes = std::size_t{ 8 } << 20;
constexpr std::size_t host_batch_bytes = std::size_t{ 256 } << 10;

// With a known rate a batch spans this long, so a buffer rides out a stall of twice that.
constexpr double batch_seconds = 0.05;

} // namespace

std::size_t batch_items(const stream_format& format, const batch_limits& limits)
{
    std::size_t items =
        std::max(format.items_in(limits.on_host ? host_batch_bytes : gpu_batch_bytes),
                 format.efficient_items);
    if (limits.expected_rate > 0) {
        const double arriving =
            limits.expected_rate * std::max(batch_seconds, limits.max_latency);
        items = static_cast<std::size_t>(std::min(static_cast<double>(items), arriving));
    }
    if (limits.max_output > 0)
        items = std::min(items, format.inputs_for(limits.max_output / 2));
    return std::max(round_down(items, format.step), format.step);
}

std::chrono::milliseconds batch_deadline::time_left(clock::time_point now,
                                                    seconds max_latency)
{
    if (!d_first_pending)
        d_first_pending = now;
    const seconds left =
        std::max<seconds>(max_latency - (now - *d_first_pending), seconds::zero());
    return std::chrono::floor<std::chrono::milliseconds>(left);
}

bool slow_buffer_watch::proves_slow(std::uint64_t items_read,
                                    std::size_t capacity,
                                    clock::time_point now)
{
    if (d_reported || (d_since && now - *d_since < seconds(1)))
        return false;
    d_reported =
        d_since && static_cast<double>(items_read - d_read_then) <
                       static_cast<double>(capacity) * seconds(now - *d_since).count();
    d_since = now;
    d_read_then = items_read;
    return d_reported;
}

} // namespace gr::gpudsp::runtime
