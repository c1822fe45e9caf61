// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/exit_gate.h"
#include <pthread.h>
#include <unistd.h>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace gr::gpudsp::dev {
namespace {

constexpr std::chrono::seconds grace{ 2 };

std::atomic<bool> closed{ false }, sealed{ false };
std::atomic<int> passing{ 0 }, fatal_signal{ 0 };
// A signal sets it.
std::atomic seal_time{ std::chrono::steady_clock::time_point::max() };
thread_local int passing_here = 0;

void await_those_passing(bool gives_up)
{
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + grace;
    while (passing > 0 && !(gives_up && std::chrono::steady_clock::now() > deadline))
        std::this_thread::sleep_for(1ms);
}

void close_gate()
{
    if (closed.exchange(true))
        return;
    await_those_passing(true); // Other modules' blocks may feed a log for ever.
    sealed = true;
    await_those_passing(passing_here > 0); // A signal's handler may exit within a block.
}

void end_if_signalled()
{
    if (fatal_signal != 0 && passing == 0) {
        std::signal(fatal_signal, SIG_DFL);
        kill(getpid(), fatal_signal);
    }
}

void defer_signal(int number)
{
    if (number != SIGHUP) // A closed terminal sends that twice.
        std::signal(number, SIG_DFL);
    seal_time = std::min(seal_time.load(), std::chrono::steady_clock::now() + grace);
    closed = true;
    fatal_signal = number;
    end_if_signalled();
}

} // namespace

void exit_gate::guard_signals()
{
    for (const int number : { SIGHUP, SIGINT, SIGTERM })
        if (struct sigaction old = {};
            sigaction(number, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
            std::signal(number, defer_signal);
}

void exit_gate::guard(library what)
{
    static std::array<std::once_flag, 4> guarded;
    std::call_once(guarded.at(static_cast<std::size_t>(what)), [] {
        std::atexit(close_gate);
        pthread_atfork(nullptr, nullptr, [] { passing = 0; }); // A child has no blocks.
    });
}

exit_gate::exit_gate(holder who) : d_holder(who)
{
    passing_here += d_holder == holder::thread;
    ++passing;
}

exit_gate::~exit_gate()
{
    --passing;
    passing_here -= d_holder == holder::thread;
    end_if_signalled();
}

bool exit_gate::is_closed() { return closed; }
bool exit_gate::is_sealed()
{
    return sealed || std::chrono::steady_clock::now() > seal_time.load();
}

} // namespace gr::gpudsp::dev
