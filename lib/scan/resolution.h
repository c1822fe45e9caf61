// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <algorithm>
#include <cmath>

namespace gr::gpudsp::scan {

//! Rows or bins, from `begin` to before `end`.
struct range {
    int begin = 0, end = 0;

    int size() const { return end - begin; }
    double middle() const { return (begin + end - 1) / 2.0; }
    bool holds(int position) const { return begin <= position && position < end; }
    bool holds(double place) const { return begin - 0.5 <= place && place < end; }
    range widened(int by) const { return { begin - by, end + by }; }
    range within(range outer) const
    {
        const int first = std::clamp(begin, outer.begin, outer.end);
        return { first, std::clamp(end, first, outer.end) };
    }
    range joined(range other) const
    {
        return { std::min(begin, other.begin), std::max(end, other.end) };
    }
    //! The positions between the two. Negative if they overlap.
    int distance(range other) const
    {
        return std::max(begin, other.begin) - std::min(end, other.end);
    }
    bool operator==(range that) const { return begin == that.begin && end == that.end; }
};

struct box {
    range rows, bins;
};

//! What a spectrogram's cells stand for. The defaults serve for rows of unknown rate.
struct resolution {
    int bins = 1;
    double row_seconds = 1e-3, bin_hertz = 1e3;
    double span = 1;              //!< The length of a row's samples, in rows.
    double noise_bandwidth = 1.5; //!< The window's, in bins.
    int looks = 1;                //!< Of one cell.
    bool has_zero = false;        //!< Whether the middle bin is the radio's DC.

    int rows_in(double seconds) const
    {
        return static_cast<int>(std::min(std::round(seconds / row_seconds), 1e9));
    }

    //! How far apart two rows must be to share no sample.
    int span_rows() const { return static_cast<int>(std::ceil(span)); }

    //! Whether a signal in so many rows is a pulse shorter than the window.
    bool is_pulse(range rows) const { return rows.size() < 2 * span_rows() - 1; }

    //! The widest core of an unmodulated tone that lasts so many rows.
    double tone_bins(int rows) const { return 2 * (noise_bandwidth + span / rows) + 0.5; }

    //! The distance, as leakage sees it, across \p offset bins of a band that wraps.
    double chord(double offset) const
    {
        return bins / M_PI * std::sin(M_PI * offset / bins);
    }

    //! The independent values in the mean of so many cells, erring low.
    double looks_in(int row_count, int bin_count) const
    {
        return looks * std::min<double>(row_count, 1 + 1.5 * (row_count - 1) / span) *
               (1 + (bin_count - 1) / (1.4 * noise_bandwidth));
    }

    bool operator==(const resolution& other) const
    {
        return row_seconds == other.row_seconds && bin_hertz == other.bin_hertz &&
               span == other.span && noise_bandwidth == other.noise_bandwidth &&
               looks == other.looks && has_zero == other.has_zero;
    }
};

} // namespace gr::gpudsp::scan
