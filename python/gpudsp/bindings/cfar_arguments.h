// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The arguments that the CFAR blocks and the array class share.

#include "arguments.h"
#include <gnuradio/gpudsp/cfar_settings.h>

namespace gr::gpudsp::bindings {

cfar_rule to_rule(const std::string& method,
                  double pfa,
                  double factor,
                  const py::handle& rank,
                  const py::handle& looks);

//! \p train, \p guard and \p edge are each one value, or a pair for rows and columns.
cfar_2d_settings to_settings(const py::handle& rows,
                             const py::handle& cols,
                             const py::handle& train,
                             const py::handle& guard,
                             const std::string& window,
                             const py::handle& edge,
                             const cfar_rule& rule);

/*!
 * Gives \p type cfar_2d's constructor, which the block and the array class share.
 * \p make takes the settings, the device, and the block's \p channels.
 */
template <class Type, class Make, class... Channels>
void def_cfar_2d_init(Type& type,
                      Make make,
                      int default_looks,
                      const Channels&... channels)
{
    using namespace py::literals;
    type.def(
        py::init([make](const py::object& rows,
                        const py::object& cols,
                        const py::object& train,
                        const py::object& guard,
                        const std::string& window,
                        const std::string& method,
                        double pfa,
                        double factor,
                        const py::object& rank,
                        const py::object& looks,
                        const py::object& edge,
                        std::conditional_t<true, const py::object&, Channels>... count,
                        const std::string& device) {
            const auto settings = to_settings(rows,
                                              cols,
                                              train,
                                              guard,
                                              window,
                                              edge,
                                              to_rule(method, pfa, factor, rank, looks));
            const auto build = [&](auto... number) {
                return without_gil([&] { return make(settings, device, number...); });
            };
            return build(to_int("channels", count)...);
        }),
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
        channels...,
        "device"_a = "auto");
}

} // namespace gr::gpudsp::bindings
