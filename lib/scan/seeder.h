// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/spectrogram.h"

namespace gr::gpudsp::scan {

/*!
 * Finds where signals may be: CFAR on the means of boxes of several shapes, so that a
 * short, wide burst and a long, narrow carrier each meet one that suits them.
 */
class seeder
{
public:
    //! May mask cells. Returns whether to go on.
    using visitor = std::function<bool(const seed&)>;

    /*!
     * A box is detected in noise as rarely as two cells would both be at \p pfa. With
     * \p tests_cells, single cells are tested too, at \p pfa.
     */
    seeder(dev::device& device, spectrogram& rows, double pfa, bool tests_cells);

    /*!
     * Visits the seeds that have no masked cell, the strongest first. \p floor_looks says
     * how well the noise is known.
     */
    void search(double floor_looks, const visitor& visit);

private:
    float threshold(int rows, int bins, double floor_looks) const;
    bool visit_seeds(const seed_job& job, const visitor& visit);

    spectrogram& d_rows;
    const double d_pfa;
    const bool d_tests_cells;
    const dev::array<float> d_tiles;
    const dev::mirrored<seed> d_seeds;
    const dev::mirrored<bool> d_masked;
    const dev::mirrored<int> d_count;
};

} // namespace gr::gpudsp::scan
