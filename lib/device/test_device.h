// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>
#include <cstdint>

/*!
 * A GPU's rules without a GPU, so that any machine can test the runtime.
 *
 * A test device runs the CPU operations, but in memory of its own, which is poisoned
 * when allocated. Its streams do nothing until they are synchronised, and check that
 * every copy runs between the right kinds of memory.
 */
namespace gr::gpudsp::dev::test {

constexpr int device_count = 2;

device& test_device(int index);

//! A GPU reports a kernel's fault when its stream is synchronised.
enum class action {
    allocate,
    allocate_pinned,
    pin,
    make_stream,
    upload,
    download,
    copy,
    zero,
    synchronize
};

//! Makes an action fail, on any test device, \p times over after \p skip successes.
void fail(action what, std::uint64_t skip = 0, std::uint64_t times = 1);
//! Cancels all failures set by fail().
void heal();

//! How often the action was attempted, over all test devices.
std::uint64_t attempts(action what);
//! Allocations and registrations that have not been released.
std::size_t live_resources();

} // namespace gr::gpudsp::dev::test
