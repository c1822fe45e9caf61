// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_geometry.h"
#include "arguments.h"

namespace gr::gpudsp {
namespace {

constexpr int max_window_cells = 1 << 24;

cfar_axis
axis_of(const cfar_span& span, int size, const char* name, bool other_axis_trains)
{
    require_range("train", span.train, 0, max_cfar_cells_per_side);
    require_range("guard", span.guard, 0, max_cfar_cells_per_side);
    // An axis of one cell has no neighbours. Clamping would count that cell many times.
    const cfar_axis axis{ size == 1 && other_axis_trains ? cfar_span{} : span, size };
    require(axis.edge != cfar_edge::wrap || 2 * axis.reach() + 1 <= size,
            "the window's length, 2 (train + guard) + 1,",
            2 * axis.reach() + 1,
            fmt::format("not exceed {} ({}) when edge is \"wrap\"", name, size));
    return axis;
}

} // namespace

cfar_geometry cfar_geometry::of(const cfar_2d_settings& settings)
{
    require_frame("rows", settings.rows, "cols", settings.cols);
    cfar_geometry result{ axis_of(settings.row_span,
                                  settings.rows,
                                  "rows",
                                  settings.cols > 1 && settings.col_span.train > 0),
                          axis_of(settings.col_span,
                                  settings.cols,
                                  "cols",
                                  settings.rows > 1 && settings.row_span.train > 0),
                          settings.window,
                          settings.rule.method,
                          0 };
    require_range("the area of the rectangle that train and guard span",
                  std::int64_t{ result.rows.full().all() } * result.cols.full().all(),
                  1,
                  max_window_cells);

    const int cells = result.full_counts().total();
    require(cells > 0, "train", 0, "be at least 1 along some axis");
    const int rank = require_range("rank", settings.rule.rank, 0, cells);
    result.rank = rank > 0 ? rank : divide_up(3 * cells, 4);
    if (result.method == cfar_method::median) {
        result.method = cfar_method::os;
        result.rank = divide_up(cells, 2);
    }
    return result;
}

} // namespace gr::gpudsp
