// SPDX-License-Identifier: GPL-3.0-or-later

#include "progress.h"
#include "arguments.h"
#include <unistd.h>
#include <algorithm>
#include <iostream>

namespace gr::gpudsp::apps {
namespace {

constexpr int bar_width = 30;

void replace_line(const std::string& text)
{
    if (isatty(STDERR_FILENO))
        std::cerr << "\r\033[K" + text;
}

} // namespace

progress::progress(std::optional<std::uint64_t> total)
    : d_total(total), d_began(std::chrono::steady_clock::now())
{
}

progress::~progress() { erase(); }

void progress::erase() { replace_line(""); }

double progress::seconds() const
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - d_began)
        .count();
}

void progress::show(std::uint64_t done) const
{
    if (!d_total || done == 0) {
        replace_line(fmt::format("{} samples in {:.0f} s", done, seconds()));
        return;
    }
    const double share = std::min(1.0, static_cast<double>(done) / *d_total);
    replace_line(fmt::format("[{:<{}}] {:3.0f} %, {:.0f} s left",
                             std::string(static_cast<int>(share * bar_width), '#'),
                             bar_width,
                             100 * share,
                             seconds() * (1 / share - 1)));
}

void progress::finish(const std::string& summary) const
{
    replace_line(fmt::format("{} in {:.2f} s\n", summary, seconds()));
}

} // namespace gr::gpudsp::apps
