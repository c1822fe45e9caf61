// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "device/devices.h"
#include <unistd.h>
#include <algorithm>
#include <cstring>
#include <new>

namespace gr::gpudsp::dev {
namespace {

constexpr std::align_val_t alignment{ 64 };

class cpu_stream final : public stream
{
public:
    void copy(void* to, const void* from, std::size_t bytes) override
    {
        std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
    }
    void zero(void* to, std::size_t bytes) override
    {
        std::fill_n(static_cast<char*>(to), bytes, 0);
    }
    void mark() override {}
    void follow(stream& /*other*/) override {}
    void synchronize() override {}
};

class host final : public device
{
public:
    std::string name() const override { return "cpu"; }
    backend code() const override { return backend::cpu; }
    bool is_host() const override { return true; }

    std::unique_ptr<stream> make_stream() override
    {
        return std::make_unique<cpu_stream>();
    }

    memory allocate(std::size_t bytes) override
    {
        void* block = ::operator new(bytes, alignment, std::nothrow);
        if (!block)
            throw std::runtime_error(
                fmt::format("cpu: out of memory allocating {} bytes", bytes));
        return { block, [](void* p) { ::operator delete(p, alignment); } };
    }

    memory allocate_pinned(std::size_t bytes) override { return allocate(bytes); }
    memory pin(void* /*host*/, std::size_t /*bytes*/) override { return {}; }
    residence locate(const void* /*pointer*/) override { return residence::device; }

    // Total memory, since the free page count omits the reclaimable page cache.
    std::size_t free_memory() override
    {
        return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
               static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    }
};

} // namespace

device& cpu_device()
{
    static auto* const instance = new host;
    return *instance;
}

} // namespace gr::gpudsp::dev
