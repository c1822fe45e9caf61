// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/exit_gate.h"
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace gr::gpudsp::dev {
namespace {

std::atomic<bool> closed{ false }, sealed{ false };
std::atomic<int> passing{ 0 };

void await_those_passing()
{
    // Not for ever: exit() may have been called from within a block.
    for (int waited = 0; passing > 0 && waited < 2000; ++waited)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void close_gate()
{
    if (closed.exchange(true))
        return;
    await_those_passing();
    sealed = true;
    await_those_passing();
}

} // namespace

void exit_gate::guard(library what)
{
    static std::array<std::once_flag, 3> guarded;
    std::call_once(guarded.at(static_cast<std::size_t>(what)),
                   [] { std::atexit(close_gate); });
}

exit_gate::exit_gate() { ++passing; }
exit_gate::~exit_gate() { --passing; }
bool exit_gate::is_closed() { return closed; }
bool exit_gate::is_sealed() { return sealed; }

} // namespace gr::gpudsp::dev
