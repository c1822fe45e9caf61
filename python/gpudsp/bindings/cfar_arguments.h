// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The arguments that the CFAR blocks and the array class share.

#include "bindings.h"
#include <gnuradio/gpudsp/cfar_settings.h>

namespace gr::gpudsp::bindings {

inline void from_python(const argument& given, cfar_method& result)
{
    given.choose(result,
                 { { "ca", cfar_method::ca },
                   { "go", cfar_method::go },
                   { "so", cfar_method::so },
                   { "os", cfar_method::os },
                   { "median", cfar_method::median } });
}

inline void from_python(const argument& given, cfar_window& result)
{
    given.choose(result,
                 { { "box", cfar_window::box }, { "cross", cfar_window::cross } });
}

inline void from_python(const argument& given, cfar_edge& result)
{
    given.choose(result,
                 { { "shrink", cfar_edge::shrink },
                   { "wrap", cfar_edge::wrap },
                   { "clamp", cfar_edge::clamp } });
}

template <class T>
struct per_axis {
    T rows, cols;
};

template <class T>
void from_python(const argument& given, per_axis<T>& result)
{
    const auto value = py::reinterpret_borrow<py::object>(given.value);
    const bool is_one =
        py::isinstance<py::array>(value)
            ? py::array(value).ndim() == 0
            : py::isinstance<py::str>(value) || !py::isinstance<py::sequence>(value);
    if (!is_one && py::len(value) != 2)
        given.refuse("be one value or a (rows, cols) pair");
    from_python({ given.name, is_one ? value : value[py::int_(0)] }, result.rows);
    from_python({ given.name, is_one ? value : value[py::int_(1)] }, result.cols);
}

//! Gives \p type cfar_2d's constructor. \p make takes the settings and the \p keywords.
template <class Type, class Result, class... Values, class... Keywords>
void init_cfar_2d(Type& type,
                  Result (*make)(const cfar_2d_settings&, Values...),
                  int default_looks,
                  const Keywords&... keywords)
{
    type.init_by(
        [make](int rows,
               int cols,
               per_axis<int> train,
               per_axis<int> guard,
               cfar_window window,
               cfar_method method,
               double pfa,
               double factor,
               int rank,
               int looks,
               per_axis<cfar_edge> edge,
               Values... values) {
            return make({ rows,
                          cols,
                          { train.rows, guard.rows, edge.rows },
                          { train.cols, guard.cols, edge.cols },
                          window,
                          { method, pfa, factor, rank, looks } },
                        values...);
        },
        "rows"_a,
        "cols"_a,
        "train"_a,
        "guard"_a,
        "window"_a = "box",
        "method"_a = "ca",
        "pfa"_a = 1e-6,
        "factor"_a = 0.0,
        "rank"_a = 0,
        "looks"_a = default_looks,
        "edge"_a = "shrink",
        py::kw_only(),
        keywords...);
}

} // namespace gr::gpudsp::bindings
