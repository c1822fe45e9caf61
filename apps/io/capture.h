// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpudsp::io {

//! The start of samples with no gap or retune among them, as in SigMF.
struct capture {
    std::uint64_t start = 0;
    std::optional<double> centre = {};
    std::string datetime = {};                     //!< Empty if unknown.
    std::optional<std::uint64_t> radio_index = {}; //!< With lost samples counted.
};

//! SigMF's text for a time since 1970, with \p digits decimals. Empty if out of range.
std::string datetime_of(double seconds, double fraction, int digits);

//! Likewise from year, month, day, hour, minute and second. Empty if they are no date.
std::string datetime_of(const std::array<int, 6>& utc, double fraction, int digits);

//! SigMF metadata that holds only \p captures.
std::string metadata_of(const std::vector<capture>& captures);

} // namespace gr::gpudsp::io
