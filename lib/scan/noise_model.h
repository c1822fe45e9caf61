// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/curves.h"
#include "scan/spectrogram.h"

namespace gr::gpudsp::scan {

//! A rise across most of the band that lasts longer is a change of gain.
constexpr double max_wide_seconds = 0.02;

//! How far from zero a radio's DC spike may lie.
constexpr double dc_hertz = 2e3;

struct gain_step {
    int row;
    double db;
};

/*!
 * Estimates a spectrogram's noise as a floor for each bin times a gain for each row.
 *
 * The floor is each bin's quietest stretch, in this block of rows and the earlier ones.
 * That holds the signals that never pause, so peaks are then cut off it.
 */
class noise_model
{
public:
    //! \p train is a stretch's rows, and \p blocks how many the floor looks back on.
    noise_model(dev::device& device, spectrogram& rows, int train, int blocks);

    void forget()
    {
        std::fill(d_block_levels.begin(), d_block_levels.end(), 0);
        d_blocks = 0;
    }

    //! Sets the spectrogram's noise. False if its rows are muted.
    bool update();

    const std::vector<float>& floor() const { return d_floor; }
    const std::vector<float>& gain() const { return d_gain; }
    const std::vector<gain_step>& steps() const { return d_steps; }
    //! Whether most of the band is higher in those rows than just before or after them.
    bool is_lifted(range rows) const;
    //! The independent values behind one bin of the floor.
    double looks() const { return d_looks; }

private:
    bool update_floor();
    void cut_peaks();
    void admit_dc_spike(const float* quietest);
    std::vector<float> band_rise(int ticks, int min_ticks) const;
    void update_gain();

    spectrogram& d_rows;
    const int d_train;
    //! It remembers the most recent blocks, and as many again, one in each stride.
    const int d_recent, d_stride;
    const dev::array<float> d_history; //!< [block][bin]: the quietest stretches.
    std::vector<float> d_block_levels; //!< Their lower quartiles; 0 for none.
    std::size_t d_blocks = 0;
    const dev::mirrored<float> d_weights, d_quietest, d_median, d_levels;

    std::vector<float> d_floor, d_gain;
    curve d_lift; //!< How far most of the band has risen in each tick.
    std::vector<gain_step> d_steps;
    double d_looks = 1;
};

} // namespace gr::gpudsp::scan
