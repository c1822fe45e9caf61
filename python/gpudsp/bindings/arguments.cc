// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include <cmath>
#include <limits>
#include <optional>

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

double to_double(const char* name, const py::handle& value)
{
    if (const auto number = number_in(value))
        return *number;
    refuse(name, value, "be a number");
}

std::int64_t to_long(const char* name, const py::handle& value)
{
    const double number = number_in(value).value_or(NAN);
    if (number != std::floor(number))
        refuse(name, value, "be a whole number");
    if (std::abs(number) > 0x1p53)
        refuse(name, value, "fit in 53 bits");
    return static_cast<std::int64_t>(number);
}

int to_int(const char* name, const py::handle& value)
{
    const std::int64_t number = to_long(name, value);
    if (std::abs(number) > std::numeric_limits<int>::max())
        refuse(name, value, "fit in 32 bits");
    return static_cast<int>(number);
}

std::int64_t to_seed(const py::handle& value)
{
    if (!PyIndex_Check(value.ptr()))
        return to_long("seed", value);
    try {
        return value.cast<std::int64_t>();
    } catch (const py::cast_error&) {
        refuse("seed", value, "fit in 64 bits, with its sign");
    }
}

fft::window::win_type to_window(const char* name, const py::handle& value)
{
    using fft::window;
    if (py::isinstance<window::win_type>(value))
        return value.cast<window::win_type>();
    return to_option<window::win_type>(
        name,
        value,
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

template <class T>
std::vector<T> to_vector(const char* name, const py::handle& values)
{
    auto array = py::array::ensure(values);
    if (!array || array.ndim() != 1 ||
        std::string_view("biufc").find(array.dtype().kind()) == std::string_view::npos)
        refuse(name, values, "be a list or a one-dimensional array of numbers");
    if (std::is_floating_point_v<T> && array.dtype().kind() == 'c')
        refuse(name, values, "be real, not complex");
    const py::array_t<T, py::array::c_style | py::array::forcecast> converted(array);
    return { converted.data(), converted.data() + converted.size() };
}

template std::vector<float> to_vector(const char*, const py::handle&);
template std::vector<double> to_vector(const char*, const py::handle&);
template std::vector<std::complex<float>> to_vector(const char*, const py::handle&);

std::vector<std::vector<double>> to_records(const std::string& name,
                                            const py::iterable& list,
                                            std::size_t length,
                                            const char* form)
{
    std::vector<std::vector<double>> records;
    for (const py::handle entry : list) {
        records.push_back(to_vector<double>(("an entry of " + name).c_str(), entry));
        if (records.back().size() != length)
            refuse("an entry of " + name, entry, std::string("be ") + form);
    }
    return records;
}

} // namespace gr::gpudsp::bindings
