// SPDX-License-Identifier: GPL-3.0-or-later

#include "testing/allocations.h"
#include <cstdlib>
#include <new>

static thread_local std::uint64_t allocations = 0;

std::uint64_t gr::gpudsp::testing::allocations_on_this_thread() { return allocations; }

// Visible, so that GNU Radio's libraries allocate through them too.

__attribute__((visibility("default"))) void*
operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept
{
    ++allocations;
    return std::malloc(bytes > 0 ? bytes : 1);
}

__attribute__((visibility("default"))) void* operator new(std::size_t bytes)
{
    if (void* block = operator new(bytes, std::nothrow))
        return block;
    throw std::bad_alloc();
}

__attribute__((visibility("default"))) void operator delete(void* block) noexcept
{
    std::free(block);
}

__attribute__((visibility("default"))) void
operator delete(void* block, std::size_t /*bytes*/) noexcept
{
    std::free(block);
}
