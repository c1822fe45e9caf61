// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Python's forms of arguments, turned into C++'s, with errors that name the argument.

#include <gnuradio/fft/window.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <complex>
#include <vector>

namespace gr::gpudsp::bindings {

namespace py = pybind11;

//! Raises ValueError: "NAME is VALUE, but must RULE".
[[noreturn]] void
refuse(const std::string& name, const py::handle& value, const std::string& rule);

//! Calls \p convert, and turns Python's exception about \p value into one of ours.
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

//! Likewise, but an integer may have all 64 bits.
std::int64_t to_seed(const py::handle& value);

//! From a name, or from one of gnuradio.fft.window's constants.
fft::window::win_type to_window(const char* name, const py::handle& value);

//! From a list or an array of one dimension. Defined for float, double and complex float.
template <class T>
std::vector<T> to_vector(const char* name, const py::handle& values);

//! From a list whose entries each have \p length numbers, which \p form spells out.
std::vector<std::vector<double>> to_records(const std::string& name,
                                            const py::iterable& list,
                                            std::size_t length,
                                            const char* form);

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

using releases_gil = py::call_guard<py::gil_scoped_release>;

//! Runs \p action while other Python threads may run.
template <class Action>
auto without_gil(const Action& action)
{
    const py::gil_scoped_release released;
    return action();
}

} // namespace gr::gpudsp::bindings
