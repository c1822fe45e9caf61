// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Filters and measures for the short curves that the burst detector handles on the host.

#include "scan/resolution.h"
#include <numeric>
#include <vector>

namespace gr::gpudsp::scan {

//! The `choose` of each \p width neighbours, after each end is repeated \p pad times.
template <class Choose>
std::vector<float> sliding(std::vector<float> values, int pad, int width, Choose choose)
{
    values.insert(values.begin(), pad, values.front());
    values.insert(values.end(), pad, values.back());
    for (int covered = 1; covered < width; covered *= 2) {
        const int step = std::min(covered, width - covered);
        const auto first = values.begin(), last = values.end();
        values.erase(std::transform(first, last - step, first + step, first, choose),
                     last);
    }
    return values;
}

inline constexpr auto higher = [](float a, float b) { return std::max(a, b); };
inline constexpr auto lower = [](float a, float b) { return std::min(a, b); };

//! The greatest value within \p reach of each.
inline std::vector<float> dilation(const std::vector<float>& values, int reach)
{
    return sliding(values, reach, 2 * reach + 1, higher);
}

//! Cuts off every peak narrower than \p width, and keeps valleys, slopes and steps.
inline std::vector<float> opening(const std::vector<float>& values, int width)
{
    width = std::clamp(width, 1, static_cast<int>(values.size()));
    return sliding(sliding(values, 0, width, lower), width - 1, width, higher);
}

//! The mean of the values within \p reach of each.
inline std::vector<float> smoothed(const std::vector<float>& values, int reach)
{
    if (reach == 0)
        return values;
    const int size = static_cast<int>(values.size());
    std::vector<double> sums(size + 1);
    for (int i = 0; i < size; ++i)
        sums[i + 1] = sums[i] + values[i];
    std::vector<float> means(size);
    for (int i = 0; i < size; ++i) {
        const int first = std::max(i - reach, 0), end = std::min(i + reach + 1, size);
        means[i] = static_cast<float>(sums[end] - sums[first]) / (end - first);
    }
    return means;
}

//! Values at the rows or bins from `first` on.
struct curve {
    int first = 0;
    std::vector<float> values;

    range extent() const { return { first, first + static_cast<int>(values.size()) }; }
    float at(int position) const { return values[position - first]; }
    double sum() const { return sum(extent()); }

    double sum(range part) const
    {
        part = part.within(extent());
        const auto begin = values.begin() + (part.begin - first);
        return std::accumulate(begin, begin + part.size(), 0.0);
    }

    //! The values in \p part, with zeros where there are none.
    curve over(range part) const
    {
        curve result{ part.begin, {} };
        for (int position = part.begin; position < part.end; ++position)
            result.values.push_back(extent().holds(position) ? at(position) : 0);
        return result;
    }

    //! Grows to hold \p other.
    void add(const curve& other)
    {
        first = values.empty() ? other.first : first;
        const range both = extent().joined(other.extent());
        values.insert(values.begin(), first - both.begin, 0);
        values.resize(both.size());
        first = both.begin;
        for (std::size_t i = 0; i < other.values.size(); ++i)
            values[other.first - first + i] += other.values[i];
    }

    // These take the values for a distribution, whose sum must be positive.

    double centre() const
    {
        double moment = 0;
        for (std::size_t i = 0; i < values.size(); ++i)
            moment += static_cast<double>(i) * values[i];
        return std::clamp(first + moment / sum(), quantile(0), quantile(1));
    }

    //! The position below which \p share lies. A value spans half a step each way.
    double quantile(double share) const
    {
        double rest = share * sum();
        for (int position = first; position < extent().end; rest -= at(position++))
            if (at(position) > 0 && at(position) >= rest)
                return position - 0.5 + rest / at(position);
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
        double squares = 0;
        for (const double value : values)
            squares += value * value;
        return squares / sum();
    }
};

} // namespace gr::gpudsp::scan
