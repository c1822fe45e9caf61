// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_geometry.h"
#include <vector>

namespace gr::gpudsp {

//! Throws std::invalid_argument unless a factor can be solved for \p pfa.
void require_pfa(double pfa);

/*!
 * The factor at which independent noise is detected with probability \p pfa, when each
 * cell is the sum of \p looks exponential draws. \p rank counts among \p counts' cells.
 */
double solve_factor(
    cfar_method method, const cfar_groups<int>& counts, int rank, int looks, double pfa);

struct cfar_factors {
    //! The noise's mean over what an engine estimates, which is 1 except for `median`.
    double noise_scale = 1;
    double full, lowest; //!< The factors of a full window and of any, on that estimate.
    //! For each kind of row, for each kind of column; empty for a given factor.
    std::vector<float> by_kind;

    //! Throws std::invalid_argument for the first value that breaks a rule.
    cfar_factors(const cfar_geometry& geometry, const cfar_rule& rule);
};

} // namespace gr::gpudsp
