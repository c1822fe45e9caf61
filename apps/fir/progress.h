// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include <unistd.h>
#include <chrono>
#include <iostream>
#include <optional>

namespace gr::gpudsp::apps {

inline void replace_line(const std::string& text)
{
    if (isatty(STDERR_FILENO))
        std::cerr << "\r\033[K" + text;
}

inline void warn(const std::string& message)
{
    replace_line("");
    std::cerr << "gpudsp_fir: warning: " + message + '\n';
}

//! A bar and a summary on standard error, if that is a terminal.
class progress
{
public:
    explicit progress(std::optional<std::uint64_t> total) : d_total(total) {}
    ~progress() { replace_line(""); }

    void show(std::uint64_t done) const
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

    //! Replaces the bar with \p summary and the time taken.
    void finish(const std::string& summary) const
    {
        replace_line(fmt::format("{} in {:.2f} s\n", summary, seconds()));
    }

private:
    using clock = std::chrono::steady_clock;
    static constexpr int bar_width = 30;

    double seconds() const
    {
        return std::chrono::duration<double>(clock::now() - d_began).count();
    }

    const std::optional<std::uint64_t> d_total;
    const clock::time_point d_began = clock::now();
};

} // namespace gr::gpudsp::apps
