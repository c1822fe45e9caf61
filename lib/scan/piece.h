// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/spectrogram.h"
#include <optional>

namespace gr::gpudsp::scan {

//! A box of signal in one block of rows. A transmission may consist of several.
struct piece : box {
    range core;  //!< The bins that hold most of its power.
    range reach; //!< Its rows, and the masked ones next to them in which it may go on.
    range tones; //!< The bins from its first to its last tone, if it consists of tones.
    double start = 0, end = 0; //!< In rows, from the first sample of row 0.
    double since = 0;          //!< Its start in an earlier block, or else 0.
    int blur = 0;              //!< How many rows its ends may be off by.
    curve spectrum; //!< The power above the noise in each bin, summed over the rows.
    curve own;      //!< The same in the block's own rows.
    curve envelope; //!< The same in each row, summed over the core.
    curve rises;    //!< 1 where that is above its mean nearby, else -1.
    std::vector<std::pair<box, double>> brief_parts; //!< Their cores and powers.
    bool overloads = false; //!< Whether the whole band rises while it is on.
    double power = 0;       //!< The spectrum's sum, per row.
    float peak = 0;         //!< The strongest cell over its noise.
    float quiet_peak = 0;   //!< The same over the noise of the block's quietest row.
};

/*!
 * Grows \p start, whose mean is \p ratio times the noise, in frequency and time by turns.
 * Then masks it and its skirts. Nothing if it proves to be noise.
 */
std::optional<piece> grow(spectrogram& block, const box& start, double ratio);

/*!
 * Joins the pieces of each transmission, and drops its key clicks, images and harmonics.
 * The strongest signal comes first.
 */
void join_pieces(spectrogram& block, std::vector<piece>& pieces);

inline bool is_within(double a, double b, double factor)
{
    return a < factor * b && b < factor * a;
}

//! The ratio to the noise, less 1, that a mean of noise exceeds once in 100,000 times.
inline double noise_excursion(double looks) { return 4.3 / std::sqrt(looks) + 6 / looks; }

} // namespace gr::gpudsp::scan
