// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Python's forms of arguments, turned into C++'s, with errors that name the argument.

#include <gnuradio/fft/window.h>
#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace gr::gpudsp::bindings {

namespace py = pybind11;
using namespace py::literals;

//! Raises ValueError: "NAME is VALUE, but must RULE".
[[noreturn]] void
refuse(const std::string& name, const py::handle& value, const std::string& rule);

struct argument {
    std::string name;
    py::handle value;

    [[noreturn]] void refuse(const std::string& rule) const
    {
        bindings::refuse(name, value, rule);
    }

    //! Converts with the overload of from_python() for \p T.
    template <class T>
    T as() const
    {
        T result{}; // NOLINT(bugprone-invalid-enum-*): it is overwritten.
        from_python(*this, result);
        return result;
    }

    template <class Enum>
    void choose(Enum& result,
                const std::vector<std::pair<std::string, Enum>>& options) const
    {
        std::string listing;
        for (const auto& [word, option] : options) {
            if (py::isinstance<py::str>(value) && value.cast<std::string>() == word) {
                result = option;
                return;
            }
            listing += (listing.empty() ? "'" : ", '") + word + "'";
        }
        refuse("be one of " + listing);
    }

    //! For a list whose entries each have \p length numbers, which \p form spells out.
    std::vector<std::vector<double>> records(std::size_t length, const char* form) const;
};

//! A Python object on its way to from_python(), which makes a \p T of it.
template <class T>
struct unconverted {
    py::handle value;
};

//! From a string, from bytes or from an os.PathLike.
struct file_name : std::string {
};
void from_python(const argument& given, file_name& result);

void from_python(const argument& given, double& result);

// The integers also take a float that is whole, as `samp_rate / 1000` gives. They are
// limited to what a double holds exactly, except for one named "seed".
void from_python(const argument& given, int& result);
void from_python(const argument& given, std::int64_t& result);

//! From a name, or from one of gnuradio.fft.window's constants.
void from_python(const argument& given, fft::window::win_type& result);

// From a list or an array of one dimension.
void from_python(const argument& given, std::vector<float>& result);
void from_python(const argument& given, std::vector<double>& result);
void from_python(const argument& given, std::vector<gr_complex>& result);

//! Whether py::array::ensure() gave an array, and one of numbers.
bool has_numbers(const py::array& array);

template <class T>
py::array_t<T> to_numpy(const std::vector<T>& values)
{
    return py::array_t<T>(static_cast<py::ssize_t>(values.size()), values.data());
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
