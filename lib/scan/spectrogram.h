// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/mirrored.h"
#include "scan/cell_jobs.h"
#include "scan/curves.h"

namespace gr::gpudsp::scan {

//! A rise across most of the band that lasts longer is a change of gain.
constexpr double max_wide_seconds = 0.02;

//! How far from zero a radio's DC spike may lie.
constexpr double dc_hertz = 2e3;

/*!
 * A block of rows on the device. The host never sees them: it asks for the sums along
 * one side of a box, and masks the boxes that it has explained.
 *
 * Blocks overlap. Each one's own rows lie between two margins, in which a pause or a
 * rise can play out.
 */
class spectrogram
{
public:
    spectrogram(dev::device& device, const resolution& scale, int train, int max_gap);

    dev::device& device;
    const resolution scale;
    const int gap; //!< The rows of the longest pause within a signal.
    const int margin, capacity;
    //! Half a row's span, within which rows are too alike to be worth keeping apart.
    const int min_run = std::max(scale.span_rows() / 2, 1);

    std::int64_t first_row = 0; //!< From the last fresh start.
    range rows, bins{ 0, scale.bins };
    range own;      //!< The rows that count in this block, and in no other.
    range dc_spike; //!< The bins whose floor it raises.

    // The next block fills while this one is in use, perhaps on another thread.
    int room() const { return capacity - d_next_rows; }
    void append(const float* in, int count, int* saw_negative, dev::stream& stream);
    //! Begins to use that block. After the last, further rows start afresh.
    void turn(bool is_last);
    //! The rows at its end that the next one repeats. The last has none.
    int repeated() const { return 2 * (rows.end - own.end); }

    //! A cell's noise is the product of its row's \p gain and its bin's \p floor.
    void set_noise(const curve& gain, const curve& floor);

    // The result is indexed by the block's row or bin, and lasts until the next.
    line_sum* sum_rows(const box& where) { return sums(where, true, 0); }
    line_sum* sum_bins(const box& where) { return sums(where, false, 0); }
    //! Of the masked cells too.
    line_sum* sum_all_bins(const box& where) { return sums(where, false, -INFINITY); }

    //! See mask_job.
    void mask(const std::vector<row_leak>& row_leaks, const curve& bin_leaks);

    // For those that run jobs of their own on the cells.
    cells view() const
    {
        return { d_power.data(), bins.end, d_gain.data(), d_floor.data() };
    }
    dev::stream& stream() const { return *d_stream; }
    //! Averages runs of \p length rows, at least `min_run`, into a scratch array.
    pool_job pooling(int length) const
    {
        return { d_power.data(), scale.bins, length, 1, d_scratch.data() };
    }

private:
    line_sum* sums(const box& where, bool by_row, float least);

    dev::array<float> d_power, d_next;
    const dev::array<float> d_scratch;
    const dev::mirrored<float> d_gain, d_floor, d_bin_leaks;
    const dev::mirrored<row_leak> d_row_leaks;
    const dev::mirrored<line_sum> d_sums;
    const std::unique_ptr<dev::stream> d_stream = device.make_stream();
    int d_next_rows = 0;
};

} // namespace gr::gpudsp::scan
