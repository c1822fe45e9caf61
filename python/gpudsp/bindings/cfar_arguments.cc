// SPDX-License-Identifier: GPL-3.0-or-later

#include "cfar_arguments.h"
#include <utility>

namespace gr::gpudsp::bindings {
namespace {

std::pair<py::object, py::object> per_axis(const char* name, const py::handle& value)
{
    const auto whole = py::reinterpret_borrow<py::object>(value);
    const bool is_one =
        py::isinstance<py::array>(value)
            ? py::array(whole).ndim() == 0
            : py::isinstance<py::str>(value) || !py::isinstance<py::sequence>(value);
    if (is_one)
        return { whole, whole };
    if (py::len(value) != 2)
        refuse(name, value, "be one value or a (rows, cols) pair");
    return { whole[py::int_(0)], whole[py::int_(1)] };
}

cfar_span
to_span(const py::handle& train, const py::handle& guard, const py::handle& edge)
{
    return { to_int("train", train),
             to_int("guard", guard),
             to_option<cfar_edge>("edge",
                                  edge,
                                  { { "shrink", cfar_edge::shrink },
                                    { "wrap", cfar_edge::wrap },
                                    { "clamp", cfar_edge::clamp } }) };
}

} // namespace

cfar_rule to_rule(const std::string& method,
                  double pfa,
                  double factor,
                  const py::handle& rank,
                  const py::handle& looks)
{
    return { to_option<cfar_method>("method",
                                    py::str(method),
                                    { { "ca", cfar_method::ca },
                                      { "go", cfar_method::go },
                                      { "so", cfar_method::so },
                                      { "os", cfar_method::os },
                                      { "median", cfar_method::median } }),
             pfa,
             factor,
             to_int("rank", rank),
             to_int("looks", looks) };
}

cfar_2d_settings to_settings(const py::handle& rows,
                             const py::handle& cols,
                             const py::handle& train,
                             const py::handle& guard,
                             const std::string& window,
                             const py::handle& edge,
                             const cfar_rule& rule)
{
    const auto trains = per_axis("train", train), guards = per_axis("guard", guard),
               edges = per_axis("edge", edge);
    return { to_int("rows", rows),
             to_int("cols", cols),
             to_span(trains.first, guards.first, edges.first),
             to_span(trains.second, guards.second, edges.second),
             to_option<cfar_window>(
                 "window",
                 py::str(window),
                 { { "box", cfar_window::box }, { "cross", cfar_window::cross } }),
             rule };
}

} // namespace gr::gpudsp::bindings
