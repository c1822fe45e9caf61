// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "runtime/dicts.h"
#include "runtime/radio_tags.h"

namespace gr::gpudsp {

//! The time and frequency scale of the rows that follow a power_spectrum frame tag.
struct spectrum_scale {
    std::optional<int> average;
    std::uint64_t sample_start = 0;
    std::uint64_t row_samples = 1;
    std::optional<runtime::radio_time> time;
    double row_seconds = 1;
    double row_span = 1;        //!< The length of a row's samples, in rows.
    double noise_bandwidth = 1; //!< The window's, in bins.
    runtime::axis frequency{ "frequency", "bin", 0, 1 };

    static std::optional<int> average_in(const pmt::pmt_t& tag)
    {
        const auto count = runtime::number(runtime::field(tag, "average"));
        return count >= 1 && count <= max_looks ? std::optional<int>(*count)
                                                : std::nullopt;
    }

    //! Without a tag, samples and seconds are rows, and hertz are bins.
    spectrum_scale() = default;

    spectrum_scale(const pmt::pmt_t& tag, int bins)
        : average(average_in(tag)),
          time(runtime::radio_time::from(runtime::field(tag, "rx_time")))
    {
        using namespace runtime;
        if (const auto hop = number(field(tag, "row_samples")); hop >= 1)
            row_samples = static_cast<std::uint64_t>(*hop);
        else if (average)
            row_samples = static_cast<std::uint64_t>(*average) * bins;
        sample_start = static_cast<std::uint64_t>(
            std::max(number(field(tag, "sample_start")).value_or(0), 0.0));
        row_seconds = axis::from(field(tag, "row_axis")).value_or(axis{}).step;
        frequency = axis::from(field(tag, "col_axis")).value_or(frequency);
        const auto resolution = [&](const char* name, double step) {
            const double steps =
                number(field(field(tag, name), "resolution")).value_or(0) / step;
            return steps > 1 + 1e-9 ? std::min(std::round(steps * 1e6) / 1e6, 1e6) : 1;
        };
        row_span = resolution("row_axis", row_seconds);
        noise_bandwidth = resolution("col_axis", frequency.step);
    }

    //! The scale of the rows from so many later on.
    spectrum_scale after(std::int64_t rows) const
    {
        spectrum_scale later = *this;
        later.sample_start += rows * row_samples;
        if (time)
            later.time = *time + static_cast<double>(rows) * row_seconds;
        return later;
    }

    //! Whether \p next, \p rows later, only repeats this one. A radio's tags often do.
    bool continues_in(const spectrum_scale& next, std::int64_t rows) const
    {
        if (next.average != average || next.frequency.start != frequency.start ||
            next.frequency.step != frequency.step ||
            next.time.has_value() != time.has_value())
            return false;
        const double half_sample = row_seconds / static_cast<double>(2 * row_samples);
        return !time ||
               std::abs(*next.time - (*time + static_cast<double>(rows) * row_seconds)) <
                   half_sample;
    }
};

} // namespace gr::gpudsp
