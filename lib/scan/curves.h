// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Filters and measures for the short curves that the burst detector handles on the host.

#include "scan/resolution.h"
#include <numeric>
#include <vector>

namespace gr::gpudsp::scan {

template <class Function>
double sum_over(range part, Function term)
{
    double sum = 0;
    for (int position = part.begin; position < part.end; ++position)
        sum += term(position);
    return sum;
}

//! Values at the rows or bins from `first` on.
struct curve {
    int first = 0;
    std::vector<float> values;

    curve() = default;

    template <class Function>
    curve(range part, Function value) : first(part.begin), values(part.size())
    {
        for (int position = part.begin; position < part.end; ++position)
            (*this)[position] = value(position);
    }

    range extent() const { return { first, first + static_cast<int>(values.size()) }; }
    float& operator[](int position) { return values[position - first]; }
    float operator[](int position) const { return values[position - first]; }
    //! Zero outside its extent.
    float at(int position) const
    {
        return extent().holds(position) ? (*this)[position] : 0;
    }

    curve over(range part) const
    {
        return { part, [this](int position) { return at(position); } };
    }

    //! Grows to hold \p other.
    void add(const curve& other)
    {
        const range both =
            values.empty() ? other.extent() : extent().joined(other.extent());
        *this = { both, [&](int position) { return at(position) + other.at(position); } };
    }

    double sum() const { return std::accumulate(values.begin(), values.end(), 0.0); }
    double sum(range part) const
    {
        return sum_over(part, [this](int position) { return (*this)[position]; });
    }

    // These take the values for a distribution, whose sum must be positive.

    double centre() const
    {
        const auto moment = [this](int i) { return 1.0 * (i - first) * (*this)[i]; };
        return std::clamp(
            first + sum_over(extent(), moment) / sum(), quantile(0), quantile(1));
    }

    //! The position below which \p share lies. A value spans half a step each way.
    double quantile(double share) const
    {
        double rest = share * sum();
        for (int i = first; i < extent().end; rest -= (*this)[i++])
            if (const float value = (*this)[i]; value > 0 && value >= rest)
                return i - 0.5 + rest / value;
        return extent().end - 0.5;
    }

    //! The positions that hold the middle \p share.
    range middle(double share) const
    {
        const int low = std::lround(quantile(0.5 - share / 2));
        const int high = std::lround(quantile(0.5 + share / 2));
        return range{ low, high + 1 }.within(extent());
    }
    range core() const { return middle(0.9); }

    //! The mean, weighted by itself: the level of the pulses, whatever the pauses.
    double level() const
    {
        const auto square = [this](int i) { return 1.0 * (*this)[i] * (*this)[i]; };
        return sum_over(extent(), square) / sum();
    }
};

//! The `choose` of each \p width neighbours, after each end is repeated \p pad times.
template <class Choose>
curve sliding(curve line, int pad, int width, Choose choose)
{
    std::vector<float>& values = line.values;
    values.insert(values.begin(), pad, values.front());
    values.insert(values.end(), pad, values.back());
    for (int covered = 1; covered < width; covered *= 2) {
        const int step = std::min(covered, width - covered);
        const auto first = values.begin(), last = values.end();
        std::transform(first, last - step, first + step, first, choose);
        values.resize(values.size() - step);
    }
    return line;
}

inline constexpr auto higher = [](float a, float b) { return std::max(a, b); };
inline constexpr auto lower = [](float a, float b) { return std::min(a, b); };

//! The greatest value within \p reach of each.
inline curve dilation(const curve& line, int reach)
{
    return sliding(line, reach, 2 * reach + 1, higher);
}

//! Cuts off every peak narrower than \p width, and keeps valleys, slopes and steps.
inline curve opening(const curve& line, int width)
{
    width = std::clamp(width, 1, line.extent().size());
    return sliding(sliding(line, 0, width, lower), width - 1, width, higher);
}

//! The mean of the values within \p reach of each.
inline curve smoothed(curve line, int reach)
{
    if (reach == 0)
        return line;
    const int size = line.extent().size();
    std::vector<double> sums(size + 1);
    for (int i = 0; i < size; ++i)
        sums[i + 1] = sums[i] + line.values[i];
    for (int i = 0; i < size; ++i) {
        const int first = std::max(i - reach, 0), end = std::min(i + reach + 1, size);
        line.values[i] = static_cast<float>(sums[end] - sums[first]) / (end - first);
    }
    return line;
}

} // namespace gr::gpudsp::scan
