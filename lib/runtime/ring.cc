// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/ring.h"
#include <gnuradio/buffer.h>
#include <algorithm>

namespace gr::gpudsp::runtime {

std::shared_ptr<ring> ring::of(const gr::buffer_sptr& buffer)
{
    // The registry counts the holders itself, so that a ring is always unpinned before
    // another can be made for its buffer. Blocks may outlive static objects.
    struct entry {
        std::unique_ptr<ring> shared;
        int holders = 0;
    };
    static auto* const mutex = new std::mutex;
    static auto* const rings = new std::map<const gr::buffer*, entry>;

    std::unique_lock lock(*mutex);
    entry& found = (*rings)[buffer.get()];
    if (!found.shared)
        found.shared = std::make_unique<ring>(buffer);
    ++found.holders;
    lock.unlock();

    return { found.shared.get(), [key = buffer.get()](ring* /*released*/) {
                const std::lock_guard releasing(*mutex);
                if (--rings->at(key).holders == 0)
                    rings->erase(key);
            } };
}

ring::ring(gr::buffer_sptr buffer)
    : d_buffer(std::move(buffer)),
      d_bytes(d_buffer->bufsize() * d_buffer->get_sizeof_item())
{
}

bool ring::suits(gr::buffer& buffer)
{
    return buffer.get_mapping_type() == gr::buffer_mapping_type::double_mapped;
}

bool ring::pin(dev::device& device)
{
    const std::lock_guard lock(d_mutex);
    const auto [entry, is_first] = d_registrations.try_emplace(device.code());
    if (is_first && suits(*d_buffer))
        entry->second = device.pin(const_cast<char*>(d_buffer->base()), 2 * d_bytes);
    return entry->second != nullptr;
}

void ring::make_twin(dev::device& device)
{
    const std::lock_guard lock(d_mutex);
    if (!d_twin.data())
        d_twin = dev::array<char>::zeros(device, 2 * d_bytes);
}

char* ring::in_twin(const void* host) const
{
    return d_twin.data() + (static_cast<const char*>(host) - d_buffer->base());
}

void ring::mirror(dev::stream& stream, const char* twin, std::size_t bytes) const
{
    char* first_half = d_twin.data();
    char* second_half = first_half + d_bytes;
    const std::size_t low = std::min(bytes, static_cast<std::size_t>(second_half - twin));
    if (low > 0)
        stream.copy(second_half + (twin - first_half), twin, low);
    if (bytes > low)
        stream.copy(first_half, second_half, bytes - low);
}

} // namespace gr::gpudsp::runtime
