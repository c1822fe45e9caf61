// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// spdlog's settings must precede the copy of fmt that it may bundle.
#include <spdlog/tweakme.h>

#include <spdlog/fmt/fmt.h>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace gr::gpudsp {

//! Throws "NAME is VALUE, but must RULE".
template <class Value>
[[noreturn]] void refuse(std::string_view name, const Value& value, std::string_view rule)
{
    throw std::invalid_argument(fmt::format("{} is {}, but must {}", name, value, rule));
}

template <class Value>
void require(bool holds, std::string_view name, const Value& value, std::string_view rule)
{
    if (!holds)
        refuse(name, value, rule);
}

//! Returns \p value.
inline double require_finite(std::string_view name, double value)
{
    require(std::isfinite(value), name, value, "be finite");
    return value;
}

//! Returns \p value.
inline double require_positive(std::string_view name, double value)
{
    require(std::isfinite(value) && value > 0, name, value, "be positive and finite");
    return value;
}

//! Returns \p value if it lies in [low, high].
inline int require_range(std::string_view name, std::int64_t value, int low, int high)
{
    if (value < low || value > high)
        refuse(name, value, fmt::format("be from {} to {}", low, high));
    return static_cast<int>(value);
}

} // namespace gr::gpudsp
