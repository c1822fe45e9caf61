// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <pmt/pmt.h>
#include <cmath>
#include <optional>

namespace gr::gpudsp::runtime {

//! A time as UHD's rx_time tag has it. One double would lose the nanoseconds.
struct radio_time {
    std::uint64_t whole = 0;
    double fraction = 0;

    //! Nothing if \p value has another form.
    static std::optional<radio_time> from(const pmt::pmt_t& value)
    {
        if (!pmt::is_tuple(value) || pmt::length(value) != 2)
            return {};
        const pmt::pmt_t whole = pmt::tuple_ref(value, 0),
                         fraction = pmt::tuple_ref(value, 1);
        const bool is_count =
            pmt::is_uint64(whole) || (pmt::is_integer(whole) && pmt::to_long(whole) >= 0);
        if (!is_count || !pmt::is_real(fraction) ||
            !std::isfinite(pmt::to_double(fraction)))
            return {};
        return radio_time{ pmt::to_uint64(whole), pmt::to_double(fraction) };
    }

    pmt::pmt_t to_pmt() const
    {
        return pmt::make_tuple(pmt::from_uint64(whole), pmt::from_double(fraction));
    }

    //! The fraction is negative only for a time before zero.
    radio_time operator+(double seconds) const
    {
        const double carry =
            std::max(std::floor(fraction + seconds), -static_cast<double>(whole));
        return { whole + static_cast<std::int64_t>(carry), fraction + seconds - carry };
    }

    double operator-(const radio_time& other) const
    {
        return static_cast<double>(static_cast<std::int64_t>(whole - other.whole)) +
               (fraction - other.fraction);
    }
};

} // namespace gr::gpudsp::runtime
