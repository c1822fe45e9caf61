// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/burst_tracker.h"
#include "runtime/dicts.h"
#include "runtime/radio_time.h"

namespace gr::gpudsp {

//! What the rows from one of power_spectrum's frame tags on stand for.
struct spectrum_scale {
    std::optional<int> average;
    std::uint64_t sample_start = 0;
    std::uint64_t row_samples = 1;
    std::optional<runtime::radio_time> time;
    double row_seconds = 1;
    runtime::axis frequency{ "frequency", "bin", 0, 1 };

    //! Without a tag, samples and seconds are rows, and hertz are bins.
    spectrum_scale() = default;

    spectrum_scale(const pmt::pmt_t& tag, int bins)
        : time(runtime::radio_time::from(runtime::field(tag, "rx_time")))
    {
        using namespace runtime;
        if (const auto count = number(field(tag, "average"));
            count >= 1 && count <= 1 << 16) {
            average = static_cast<int>(*count);
            row_samples = static_cast<std::uint64_t>(*average) * bins;
        }
        sample_start = static_cast<std::uint64_t>(
            std::max(number(field(tag, "sample_start")).value_or(0), 0.0));
        row_seconds = axis::from(field(tag, "row_axis")).value_or(axis{}).step;
        frequency = axis::from(field(tag, "col_axis")).value_or(frequency);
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

    pmt::pmt_t message_for(const burst& found) const
    {
        using runtime::set_field;
        const std::int64_t rows = found.last_row - found.first_row + 1;
        pmt::pmt_t message = pmt::make_dict();
        set_field(message,
                  "sample_start",
                  pmt::from_uint64(sample_start + found.first_row * row_samples));
        set_field(message, "sample_count", pmt::from_uint64(rows * row_samples));
        // Without the radio's time, it counts from the start of the stream.
        const auto origin = time.value_or(
            runtime::radio_time{} + static_cast<double>(sample_start) /
                                        static_cast<double>(row_samples) * row_seconds);
        set_field(message,
                  "rx_time",
                  (origin + static_cast<double>(found.first_row) * row_seconds).to_pmt());
        set_field(message,
                  "duration",
                  pmt::from_double(static_cast<double>(rows) * row_seconds));
        set_field(
            message, "freq_lower", pmt::from_double(frequency.at(found.low_bin - 0.5)));
        set_field(
            message, "freq_upper", pmt::from_double(frequency.at(found.high_bin + 0.5)));
        set_field(message, "snr_db", pmt::from_double(10 * std::log10(found.excess)));
        return message;
    }
};

} // namespace gr::gpudsp
