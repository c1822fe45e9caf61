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
    std::vector<std::pair<std::int64_t, double>> gain_steps; //!< The row, and dB.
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

    const resolution& scale() const { return d_rows.scale; }
    //! The rows that append() may take before turn() is due.
    int room() const { return d_rows.room(); }

    void append(const float* in, int rows, int* saw_negative, dev::stream& stream)
    {
        d_rows.append(in, rows, saw_negative, stream);
    }

    //! Ends the block. With \p is_last, all signals end, and further rows start afresh.
    void turn(bool is_last);

    //! Due once after each turn(). Only room() and append() may be called meanwhile.
    findings search();

private:
    std::vector<piece> find_pieces(findings& found);
    void follow_tracks(std::vector<piece>& pieces);
    bool mark_overloads(std::vector<piece>& signals);
    bool report(const track& signal, bool is_throughout, std::vector<burst>& out) const;

    const int d_min_rows, d_gap, d_margin;
    spectrogram d_rows;
    noise_model d_noise;
    seeder d_seeder;
    burst_tracker d_tracker;
    std::int64_t d_first_row = 0;
    bool d_is_last = false;
};

} // namespace gr::gpudsp::scan
