// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Python's forms of arguments, turned into C++'s, with errors that name the argument.

#include "arguments.h"
#include <gnuradio/fft/window.h>
#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <spdlog/fmt/ranges.h>

namespace gr::gpudsp::bindings {

namespace py = pybind11;
using namespace py::literals;

struct argument {
    std::string name;
    py::handle value;

    //! Raises ValueError: "NAME is VALUE, but must RULE".
    [[noreturn]] void refuse(const std::string& rule) const
    {
        const py::str shown = py::module_::import("reprlib").attr("repr")(value);
        gpudsp::refuse(name, std::string(shown), rule);
    }

    //! Converts with the overload of from_python() for \p T.
    template <class T>
    T as() const
    {
        T result{}; // NOLINT(bugprone-invalid-enum-*): it is overwritten.
        from_python(*this, result);
        return result;
    }

    std::optional<double> number() const
    {
        const double number = PyFloat_AsDouble(value.ptr());
        const bool is_number = PyErr_Occurred() == nullptr;
        PyErr_Clear();
        return is_number ? std::optional(number) : std::nullopt;
    }

    //! The word's index. For an enum, list the \p words in the order of its values.
    int one_of(const std::vector<std::string>& words) const
    {
        const std::string word =
            py::isinstance<py::str>(value) ? py::str(value) : py::str();
        const auto found = std::find(words.begin(), words.end(), word);
        if (found == words.end())
            refuse(fmt::format("be one of '{}'", fmt::join(words, "', '")));
        return static_cast<int>(found - words.begin());
    }

    //! For a list whose entries each have \p length numbers, which \p form spells out.
    std::vector<std::vector<double>> records(std::size_t length, const char* form) const
    {
        if (!py::isinstance<py::iterable>(value))
            refuse(std::string("be a list of ") + form);
        std::vector<std::vector<double>> result;
        for (const py::handle each : value) {
            const argument entry{ "an entry of " + name, each };
            if (result.emplace_back(entry.as<std::vector<double>>()).size() != length)
                entry.refuse(std::string("be ") + form);
        }
        return result;
    }
};

inline void from_python(const argument& given, double& result)
{
    const auto number = given.number();
    if (!number)
        given.refuse("be a number");
    result = *number;
}

//! Also takes a float that is whole, as `samp_rate / 1000` gives. It is limited to what a
//! double holds exactly, unless it is named "seed".
inline void from_python(const argument& given, std::int64_t& result)
{
    if (given.name == "seed" && PyIndex_Check(given.value.ptr())) {
        try {
            result = given.value.cast<std::int64_t>();
            return;
        } catch (const py::cast_error&) {
            given.refuse("fit in 64 bits, with its sign");
        }
    }
    const double number = given.number().value_or(NAN);
    if (number != std::floor(number))
        given.refuse("be a whole number");
    if (std::abs(number) > 0x1p53)
        given.refuse("fit in 53 bits");
    result = static_cast<std::int64_t>(number);
}

inline void from_python(const argument& given, int& result)
{
    const auto number = given.as<std::int64_t>();
    if (std::abs(number) > std::numeric_limits<int>::max())
        given.refuse("fit in 32 bits");
    result = static_cast<int>(number);
}

//! From a list or an array of one dimension.
template <class T>
std::enable_if_t<std::is_floating_point_v<T> || std::is_same_v<T, gr_complex>>
from_python(const argument& given, std::vector<T>& result)
{
    constexpr std::string_view numeric = "biufc";
    const auto array = py::array::ensure(given.value);
    if (!array || array.ndim() != 1 || numeric.find(array.dtype().kind()) == numeric.npos)
        given.refuse("be a list or a one-dimensional array of numbers");
    if (std::is_floating_point_v<T> && array.dtype().kind() == 'c')
        given.refuse("be real, not complex");
    const py::array_t<T, py::array::c_style | py::array::forcecast> converted(array);
    result.assign(converted.data(), converted.data() + converted.size());
}

//! From a string, from bytes or from an os.PathLike.
struct file_name : std::string {
};

inline void from_python(const argument& given, file_name& result)
{
    result.assign(py::bytes(py::module_::import("os").attr("fsencode")(given.value)));
}

//! From a name, or from one of gnuradio.fft.window's constants.
inline void from_python(const argument& given, fft::window::win_type& result)
{
    // In the order of the constants' values, from WIN_NONE.
    static const std::vector<std::string> names{ "none",
                                                 "hamming",
                                                 "hann",
                                                 "blackman",
                                                 "rectangular",
                                                 "kaiser",
                                                 "blackman_harris",
                                                 "bartlett",
                                                 "flattop",
                                                 "nuttall",
                                                 "nuttall_cfd",
                                                 "welch",
                                                 "parzen",
                                                 "exponential",
                                                 "riemann",
                                                 "gaussian",
                                                 "tukey" };
    if (py::isinstance<fft::window::win_type>(given.value))
        result = given.value.cast<fft::window::win_type>();
    else
        result = fft::window::win_type(fft::window::WIN_NONE + given.one_of(names));
}

//! From an array that kernel/arrays.py has checked: NumPy's, or a GpuArray.
template <class T>
void from_python(const argument& given, T*& data)
{
    if (py::isinstance<py::array>(given.value))
        data = static_cast<T*>(const_cast<void*>(given.value.cast<py::array>().data()));
    else // NOLINTNEXTLINE(performance-no-int-to-ptr): the interface gives an integer.
        data = reinterpret_cast<T*>(given.value.attr("address").cast<std::uintptr_t>());
}

template <class T>
py::array_t<T> to_numpy(const std::vector<T>& values)
{
    return py::array_t<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

} // namespace gr::gpudsp::bindings
