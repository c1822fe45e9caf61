// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include <cmath>
#include <limits>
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

fft::window::win_type to_window(const char* name, const py::handle& value)
{
    using fft::window;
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
          { "nuttall", window::WIN_NUTTALL } });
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
                                      { "os", cfar_method::os } }),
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
