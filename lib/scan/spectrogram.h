// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/mirrored.h"
#include "scan/cell_jobs.h"
#include "scan/resolution.h"

namespace gr::gpudsp::scan {

/*!
 * A block of rows on the device. The host never sees them: it asks for the sums along
 * one side of a box, and masks the boxes that it has explained.
 */
class spectrogram
{
public:
    spectrogram(dev::device& device, const resolution& scale, int capacity);

    const resolution scale;
    const int capacity;
    range own;      //!< The rows that count in this block, and in no other.
    range dc_spike; //!< The bins whose floor it raises.

    int rows() const { return d_rows; }
    box whole() const { return { { 0, d_rows }, { 0, scale.bins } }; }

    // The next block fills while this one is in use, perhaps on another thread.
    int room() const { return capacity - d_next_rows; }
    void append(const float* in, int rows, int* saw_negative, dev::stream& stream);
    //! Begins to use that block. The one after it will repeat its last \p shared rows.
    void turn(int shared);

    //! A cell's noise is the product of its row's \p gain and its bin's \p floor.
    void set_noise(const std::vector<float>& gain, const std::vector<float>& floor);

    std::vector<line_sum> sum_rows(const box& where) { return sums(where, true, 0); }
    std::vector<line_sum> sum_bins(const box& where) { return sums(where, false, 0); }
    //! Of the masked cells too.
    auto sum_all_bins(const box& where) { return sums(where, false, -INFINITY); }

    //! See mask_job.
    void mask(const std::vector<row_leak>& rows,
              int first_bin,
              const std::vector<float>& bins);

    // For those that run jobs of their own on the cells.
    cells view() const
    {
        return { d_power.data(), scale.bins, d_gain.data(), d_floor.data() };
    }
    dev::stream& stream() const { return *d_stream; }
    //! Half a row's span, within which rows are too alike to be worth keeping apart.
    const int min_run = std::max(scale.span_rows() / 2, 1);
    //! Averages runs of \p length rows, at least `min_run`, into a scratch array.
    pool_job pooling(int length) const
    {
        return { d_power.data(), scale.bins, length, 1, d_scratch.data() };
    }

private:
    std::vector<line_sum> sums(const box& where, bool by_row, float least);

    dev::array<float> d_power, d_next;
    const dev::array<float> d_scratch;
    const dev::mirrored<float> d_gain, d_floor, d_bin_leaks;
    const dev::mirrored<row_leak> d_row_leaks;
    const dev::mirrored<line_sum> d_sums;
    const std::unique_ptr<dev::stream> d_stream;
    int d_rows = 0, d_next_rows = 0, d_shared = 0;
};

} // namespace gr::gpudsp::scan
