// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

namespace gr::gpudsp {

//! How the training cells give the noise.
enum class cfar_method {
    ca, //!< The mean of all of them.
    go, //!< The greatest mean of a group.
    so, //!< The smallest mean of a group.
    os, //!< The rank-th smallest cell.
    //! The middle cell, scaled to the noise's mean. Targets in the window hide least.
    median
};

enum class cfar_window {
    //! A rectangle minus the guard rectangle. Its groups are the cells in earlier columns
    //! together with those above in the same column, and the rest.
    box,
    //! Four arms in the cell's own row and column. Each is a group.
    cross
};

//! What a window does where it reaches past the frame.
enum class cfar_edge {
    shrink, //!< Uses the cells that exist, with a factor and a rank to suit them.
    wrap,   //!< Continues on the opposite side.
    clamp   //!< Repeats the edge cell, and keeps the full window's factor.
};

//! A cell is a detection when `value > 0` and `value >= factor * noise`.
struct cfar_rule {
    cfar_method method = cfar_method::ca;
    double pfa = 1e-6; //!< The fraction of noise cells to be detected.
    double factor = 0; //!< If positive, used as it is instead of one solved for `pfa`.
    int rank = 0;      //!< For `os`, from 1; 0 is three quarters of the cells.
    //! Independent powers that were summed or averaged in each cell. 0 stands for the
    //! `average` in a cfar_2d block's frame tags, and otherwise for 1.
    int looks = 0;
};

//! The window along one axis. Cells are counted on each side.
struct cfar_span {
    int train = 0;
    int guard = 0;
    cfar_edge edge = cfar_edge::shrink;
};

struct cfar_2d_settings {
    int rows = 0;
    int cols = 0;
    cfar_span row_span; //!< From row to row.
    cfar_span col_span; //!< From column to column.
    cfar_window window = cfar_window::box;
    cfar_rule rule;
};

} // namespace gr::gpudsp
