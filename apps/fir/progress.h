// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gr::gpudsp::apps {

//! A bar and a summary on standard error, if that is a terminal.
class progress
{
public:
    explicit progress(std::optional<std::uint64_t> total);
    ~progress();

    void show(std::uint64_t done) const;
    //! Replaces the bar with \p summary and the time taken.
    void finish(const std::string& summary) const;

    //! Makes room for another message.
    static void erase();

private:
    double seconds() const;

    const std::optional<std::uint64_t> d_total;
    const std::chrono::steady_clock::time_point d_began;
};

} // namespace gr::gpudsp::apps
