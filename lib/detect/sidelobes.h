// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/detection.h>
#include <pmt/pmt.h>
#include <unordered_map>
#include <vector>

namespace gr::gpudsp {

//! What the maker of a map knows of its sidelobes. It is `sidelobes` in the frame's tag.
struct sidelobe_model {
    //! Rows and columns that hold so little noise that their gain makes a peak of a
    //! stronger echo's sidelobes.
    std::vector<std::int32_t> amplified_rows, amplified_cols;
    //! For each distance along a row, an echo's sidelobe there over its peak, in power.
    std::vector<float> levels;

    //! Empty if \p dict is not such a one.
    static sidelobe_model from(const pmt::pmt_t& dict);
    pmt::pmt_t to_pmt() const;
};

//! Recognises the peaks of one frame that a stronger echo has caused.
class sidelobe_test
{
public:
    sidelobe_test(const std::vector<detection>& hits, sidelobe_model model);
    bool operator()(const detection& peak) const;

private:
    bool is_predicted(const detection& peak) const;

    const sidelobe_model d_model;
    // Of the detections in or next to each row or column.
    std::unordered_map<int, float> d_row_maxima, d_col_maxima;
    std::unordered_map<int, std::vector<detection>> d_row_peaks;
};

} // namespace gr::gpudsp
