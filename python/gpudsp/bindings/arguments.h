// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Python's forms of arguments, turned into C++'s, with errors that name the argument.

#include <gnuradio/fft/window.h>
#include <gnuradio/gpudsp/cfar_settings.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <complex>
#include <vector>

namespace gr::gpudsp::bindings {

namespace py = pybind11;

//! Raises ValueError: "NAME is VALUE, but must RULE".
[[noreturn]] void
refuse(const std::string& name, const py::handle& value, const std::string& rule);

//! Calls \p convert, and turns Python's complaint about \p value into one of ours.
template <class Convert>
auto converted(const char* name,
               const py::handle& value,
               const char* rule,
               Convert convert)
{
    try {
        return convert();
    } catch (const py::error_already_set&) {
        refuse(name, value, rule);
    }
}

inline py::dtype to_dtype(const py::object& value)
{
    return converted(
        "dtype", value, "be a NumPy type", [&] { return py::dtype::from_args(value); });
}

double to_double(const char* name, const py::handle& value);

// These also take a float that is whole, as `samp_rate / 1000` gives.
int to_int(const char* name, const py::handle& value);
std::int64_t to_long(const char* name, const py::handle& value);

fft::window::win_type to_window(const char* name, const py::handle& value);

//! From a list or an array of one dimension. Defined for float, double and complex float.
template <class T>
std::vector<T> to_vector(const char* name, const py::handle& values);

template <class Enum>
Enum to_option(const char* name,
               const py::handle& value,
               std::initializer_list<std::pair<const char*, Enum>> options)
{
    std::string listing;
    for (const auto& [word, option] : options) {
        if (py::isinstance<py::str>(value) && value.cast<std::string>() == word)
            return option;
        listing += (listing.empty() ? "'" : ", '") + std::string(word) + "'";
    }
    refuse(name, value, "be one of " + listing);
}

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

//! Runs \p action while other Python threads may run.
template <class Action>
auto without_gil(const Action& action)
{
    const py::gil_scoped_release released;
    return action();
}

/*!
 * Gives \p type cfar_2d's constructor, which the block and the array class share.
 * \p make takes the settings and the device.
 */
template <class Type, class Make>
void def_cfar_2d_init(Type& type, Make make)
{
    using namespace py::literals;
    type.def(py::init([make](const py::object& rows,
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
                             const std::string& device) {
                 const auto settings =
                     to_settings(rows,
                                 cols,
                                 train,
                                 guard,
                                 window,
                                 edge,
                                 to_rule(method, pfa, factor, rank, looks));
                 return without_gil([&] { return make(settings, device); });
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
             "looks"_a = 1,
             "edge"_a = "shrink",
             py::kw_only(),
             "device"_a = "auto");
}

} // namespace gr::gpudsp::bindings
