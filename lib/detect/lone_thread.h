// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_geometry.h"
#include <algorithm>
#include <vector>

namespace gr::gpudsp {

//! The CPU's `Team`; see describe_hit.h.
struct lone_thread {
    std::vector<float> cells; //!< Scratch space for select().

    template <class Action>
    static void visit(const cfar_rectangle& part, Action action)
    {
        for (int down = part.top; down < part.top + part.height; ++down)
            for (int right = part.left; right < part.left + part.width; ++right)
                action(down, right);
    }

    template <class T>
    static T sum(T value)
    {
        return value;
    }

    template <class Visit>
    float select(Visit visit, int rank)
    {
        cells.clear();
        visit(
            [this](float cell) { cells.push_back(std::isnan(cell) ? INFINITY : cell); });
        std::nth_element(cells.begin(), cells.begin() + (rank - 1), cells.end());
        return cells[rank - 1];
    }
};

} // namespace gr::gpudsp
