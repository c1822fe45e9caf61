// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "integers.h"
#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp::dev {

void require_memory(device& device, std::size_t bytes, const std::string& purpose)
{
    constexpr std::size_t mebibyte = 1 << 20;
    const std::size_t free = device.free_memory();
    if (bytes > free)
        throw std::runtime_error(
            fmt::format("{} needs {} MiB of memory on {}, which has {} MiB free",
                        purpose,
                        divide_up(bytes, mebibyte),
                        device.name(),
                        free / mebibyte));
}

} // namespace gr::gpudsp::dev
