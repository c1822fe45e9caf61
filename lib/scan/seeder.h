// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/spectrogram.h"
#include <optional>

namespace gr::gpudsp::scan {

/*!
 * Finds where signals may be: CFAR on the means of boxes of several shapes, so that a
 * short, wide burst and a long, narrow carrier each meet one that suits them.
 */
class seeder
{
public:
    /*!
     * A box is detected in noise as rarely as two cells would both be at \p pfa. With
     * \p tests_cells, single cells are tested too, at \p pfa.
     */
    seeder(dev::device& device, spectrogram& rows, double pfa, bool tests_cells);

    //! Lists the spectrogram's seeds. \p floor_looks says how well its noise is known.
    void search(double floor_looks);

    //! The strongest seed left that has no masked cell.
    std::optional<seed> next();

private:
    float threshold(int rows, int bins, double floor_looks) const;
    void take_ratios();
    void list(const seed_job& job);

    spectrogram& d_rows;
    const double d_pfa;
    const bool d_tests_cells;
    const int d_patches;
    const dev::array<float> d_tiles;
    const mirrored<seed> d_seeds;
    const mirrored<bool> d_masked;
    const mirrored<int> d_count;
    std::optional<seed_job> d_first_kind; //!< For the second search.
    int d_next = 0;
};

} // namespace gr::gpudsp::scan
