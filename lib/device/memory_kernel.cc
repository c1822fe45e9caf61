// SPDX-License-Identifier: GPL-3.0-or-later

#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/kernel/memory.h>

namespace gr::gpudsp::kernel {

std::shared_ptr<void> allocate(std::size_t bytes, const std::string& device)
{
    return dev::select(device).allocate_pinned(std::max<std::size_t>(bytes, 1));
}

void wait_for(const std::string& device, std::uintptr_t stream)
{
    dev::select(device).wait_for(stream);
}

} // namespace gr::gpudsp::kernel
