// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/burst_tracker.h"
#include "scan/noise_model.h"
#include "scan/seeder.h"
#include <gnuradio/gpudsp/burst_detector.h>

namespace gr::gpudsp::scan {

//! A measured transmission, in rows and bins.
struct burst {
    double start, end;
    double centre, lower, upper; //!< Of its power, and around 99 % of it.
    double power;                //!< Full scale is 1.
    double snr;
    bool is_carrier;
};

//! What one block of rows has shown. Rows count from the last fresh start.
struct findings {
    std::int64_t first_row = 0;
    std::vector<burst> ended, active;
    std::vector<gain_step> gain_steps; //!< Their rows count from `first_row`.
    std::vector<float> floor; //!< Each bin's noise; empty if the rows were muted.
    //! If there were too many signals, the ratio to the noise of the strongest left out.
    std::optional<double> left_out;
};

//! The burst detector's method. It gathers rows on the device, and searches them in
//! blocks.
class burst_finder
{
public:
    static constexpr int max_pieces = 1024; //!< In one block.

    burst_finder(dev::device& device,
                 const resolution& scale,
                 const burst_settings& settings);

    //! Where to append rows, until it has no room. That may go on during a search().
    spectrogram& rows() { return d_rows; }

    //! Ends the block. With \p is_last, all signals end, and further rows start afresh.
    void turn(bool is_last) { d_rows.turn(is_last ? 0 : 2 * d_margin); }
    //! Due once after each turn().
    findings search(bool is_last);

private:
    std::vector<piece> find_pieces(findings& found);
    void follow_tracks(std::vector<piece>& pieces);
    bool mark_overloads(std::vector<piece>& signals);
    bool explains_step(const piece& signal, int row) const;
    bool report(const track& signal, bool is_throughout, std::vector<burst>& out) const;

    const int d_min_rows, d_gap, d_margin;
    spectrogram d_rows;
    const resolution& d_scale = d_rows.scale;
    noise_model d_noise;
    seeder d_seeder;
    std::vector<track> d_tracks; //!< Those that may go on.
    std::int64_t d_first_row = 0;
};

} // namespace gr::gpudsp::scan
