// SPDX-License-Identifier: GPL-3.0-or-later

#include "conversion.h"
#include <cmath>
#include <limits>

namespace gr::gpudsp::bindings {

void refuse(const std::string& name, const py::handle& value, const std::string& rule)
{
    const auto shown =
        py::module_::import("reprlib").attr("repr")(value).cast<std::string>();
    throw py::value_error(name + " is " + shown + ", but must " + rule);
}

static std::optional<double> number_in(const py::handle& value)
{
    const double number = PyFloat_AsDouble(value.ptr());
    const bool is_number = PyErr_Occurred() == nullptr;
    PyErr_Clear();
    return is_number ? std::optional(number) : std::nullopt;
}

void from_python(const argument& given, double& result)
{
    const auto number = number_in(given.value);
    if (!number)
        given.refuse("be a number");
    result = *number;
}

void from_python(const argument& given, std::int64_t& result)
{
    if (given.name == "seed" && PyIndex_Check(given.value.ptr())) {
        try {
            result = given.value.cast<std::int64_t>();
            return;
        } catch (const py::cast_error&) {
            given.refuse("fit in 64 bits, with its sign");
        }
    }
    const double number = number_in(given.value).value_or(NAN);
    if (number != std::floor(number))
        given.refuse("be a whole number");
    if (std::abs(number) > 0x1p53)
        given.refuse("fit in 53 bits");
    result = static_cast<std::int64_t>(number);
}

void from_python(const argument& given, int& result)
{
    const auto number = given.as<std::int64_t>();
    if (std::abs(number) > std::numeric_limits<int>::max())
        given.refuse("fit in 32 bits");
    result = static_cast<int>(number);
}

void from_python(const argument& given, file_name& result)
{
    result.assign(
        py::module_::import("os").attr("fsencode")(given.value).cast<std::string>());
}

void from_python(const argument& given, fft::window::win_type& result)
{
    using fft::window;
    if (py::isinstance<window::win_type>(given.value))
        result = given.value.cast<window::win_type>();
    else
        given.choose(result,
                     { { "none", window::WIN_NONE },
                       { "rectangular", window::WIN_RECTANGULAR },
                       { "hann", window::WIN_HANN },
                       { "hamming", window::WIN_HAMMING },
                       { "blackman", window::WIN_BLACKMAN },
                       { "blackman_harris", window::WIN_BLACKMAN_HARRIS },
                       { "kaiser", window::WIN_KAISER },
                       { "bartlett", window::WIN_BARTLETT },
                       { "flattop", window::WIN_FLATTOP },
                       { "nuttall", window::WIN_NUTTALL },
                       { "nuttall_cfd", window::WIN_NUTTALL_CFD },
                       { "welch", window::WIN_WELCH },
                       { "parzen", window::WIN_PARZEN },
                       { "exponential", window::WIN_EXPONENTIAL },
                       { "riemann", window::WIN_RIEMANN },
                       { "gaussian", window::WIN_GAUSSIAN },
                       { "tukey", window::WIN_TUKEY } });
}

bool has_numbers(const py::array& array)
{
    return array &&
           std::string_view("biufc").find(array.dtype().kind()) != std::string_view::npos;
}

template <class T>
static void copy_numbers(const argument& given, std::vector<T>& result)
{
    const auto array = py::array::ensure(given.value);
    if (!has_numbers(array) || array.ndim() != 1)
        given.refuse("be a list or a one-dimensional array of numbers");
    if (std::is_floating_point_v<T> && array.dtype().kind() == 'c')
        given.refuse("be real, not complex");
    const py::array_t<T, py::array::c_style | py::array::forcecast> converted(array);
    result.assign(converted.data(), converted.data() + converted.size());
}

void from_python(const argument& given, std::vector<float>& result)
{
    copy_numbers(given, result);
}

void from_python(const argument& given, std::vector<double>& result)
{
    copy_numbers(given, result);
}

void from_python(const argument& given, std::vector<gr_complex>& result)
{
    copy_numbers(given, result);
}

std::vector<std::vector<double>> argument::records(std::size_t length,
                                                   const char* form) const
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

} // namespace gr::gpudsp::bindings
