// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Filters and measures for the short curves that the burst detector handles on the host.

#include "scan/resolution.h"
#include <numeric>
#include <vector>

namespace gr::gpudsp::scan {

/*!
 * The extreme of each \p width neighbours, in linear time (van Herk): the values are cut
 * into pieces of that width, so each window is the end of one and the start of the next.
 */
template <class Choose>
std::vector<float> sliding(const std::vector<float>& values, int width, Choose choose)
{
    const int size = static_cast<int>(values.size());
    std::vector<float> from_start(values), to_end(values);
    for (int first = 0; first < size; first += width) {
        const int last = std::min(first + width, size) - 1;
        for (int i = first + 1; i <= last; ++i)
            from_start[i] = choose(from_start[i - 1], values[i]);
        for (int i = last - 1; i >= first; --i)
            to_end[i] = choose(to_end[i + 1], values[i]);
    }
    to_end.resize(size - width + 1);
    for (int i = 0; i + width <= size; ++i)
        to_end[i] = choose(to_end[i], from_start[i + width - 1]);
    return to_end;
}

//! The greatest of each \p width neighbours, of values with \p pad absent ones at each
//! end.
inline std::vector<float> padded_maxima(std::vector<float> values, int pad, int width)
{
    values.insert(values.begin(), pad, -INFINITY);
    values.insert(values.end(), pad, -INFINITY);
    return sliding(values, width, [](float a, float b) { return std::max(a, b); });
}

//! The greatest value within \p reach of each.
inline std::vector<float> dilation(const std::vector<float>& values, int reach)
{
    return padded_maxima(values, reach, 2 * reach + 1);
}

//! The least value within \p reach of each.
inline std::vector<float> erosion(std::vector<float> values, int reach)
{
    std::transform(values.begin(), values.end(), values.begin(), std::negate<>());
    values = dilation(values, reach);
    std::transform(values.begin(), values.end(), values.begin(), std::negate<>());
    return values;
}

//! Cuts off every peak narrower than \p width, and keeps valleys, slopes and steps.
inline std::vector<float> opening(const std::vector<float>& values, int width)
{
    width = std::clamp(width, 1, static_cast<int>(values.size()));
    return padded_maxima(
        sliding(values, width, [](float a, float b) { return std::min(a, b); }),
        width - 1,
        width);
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
        means[i] =
            static_cast<float>(sums[end] - sums[first]) / static_cast<float>(end - first);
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
        return std::accumulate(values.begin() + (part.begin - first),
                               values.begin() + (part.end - first),
                               0.0);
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
        const auto position = [&](double below) {
            return static_cast<int>(std::lround(quantile(below)));
        };
        return range{ position(0.5 - share / 2), position(0.5 + share / 2) + 1 }.within(
            extent());
    }
    range core() const { return middle(0.9); }

    //! The mean, weighted by itself: the level of the pulses, whatever the pauses.
    double level() const
    {
        return std::inner_product(values.begin(),
                                  values.end(),
                                  values.begin(),
                                  0.0,
                                  std::plus<>(),
                                  std::multiplies<double>()) /
               sum();
    }
};

} // namespace gr::gpudsp::scan
