// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// spdlog's settings must precede the copy of fmt that it may bundle.
#include <spdlog/tweakme.h>

#include <spdlog/fmt/fmt.h>
#include <cmath>
#include <complex>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace gr::gpudsp {

//! For any filter, in a block or from a file.
constexpr int max_taps = 1 << 22;
//! Max elements in an item, in a frame, or in what is summed into one item.
constexpr int max_cells = 1 << 28;
//! Max number of powers summed or averaged in a detector's cell.
constexpr int max_looks = 1 << 16;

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

//! For floats or complex floats. Names the first that is not.
template <class T>
void require_all_finite(std::string_view name, const std::vector<T>& values)
{
    for (std::size_t i = 0; i < values.size(); ++i)
        for (const float part : { std::real(values[i]), std::imag(values[i]) })
            if (!std::isfinite(part))
                refuse(fmt::format("{}[{}]", name, i), part, "be finite as a float32");
}

//! Returns \p value.
inline double require_positive(std::string_view name, double value)
{
    require(std::isfinite(value) && value > 0, name, value, "be positive and finite");
    return value;
}

//! Returns \p value if it lies in [low, high].
template <class T>
T require_within(std::string_view name, T value, double low, double high)
{
    if (!(value >= low && value <= high))
        refuse(name, value, fmt::format("be from {} to {}", low, high));
    return value;
}

//! The same for a count.
inline int require_range(std::string_view name, std::int64_t value, int low, int high)
{
    return static_cast<int>(require_within(name, value, low, high));
}

template <class T>
void require_taps(const std::vector<T>& taps)
{
    require_range("the number of taps", taps.size(), 1, max_taps);
    require_all_finite("taps", taps);
}

//! For a list that a setter replaces, but whose length is fixed.
inline void
require_same_count(const std::string& name, std::size_t count, std::size_t old)
{
    require(count == old, "the number of " + name, count, fmt::format("stay {}", old));
}

//! Returns the bytes in an item of \p count elements, which GNU Radio holds in an int.
template <class T>
std::size_t item_bytes(std::string_view name, int count)
{
    return sizeof(T) * require_range(name, count, 1, (1 << 30) / sizeof(T));
}

//! Returns the elements in a frame, if they are within the limit.
inline std::size_t
require_frame(std::string_view rows_name, int rows, std::string_view cols_name, int cols)
{
    const std::int64_t cells =
        std::int64_t{ require_range(rows_name, rows, 1, max_cells) } *
        require_range(cols_name, cols, 1, max_cells);
    return require_range(
        fmt::format("{} times {}", rows_name, cols_name), cells, 1, max_cells);
}

} // namespace gr::gpudsp
