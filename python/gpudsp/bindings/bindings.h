// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "conversion.h"
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp::bindings {

using releases_gil = py::call_guard<py::gil_scoped_release>;

//! Runs \p action while other Python threads may run.
template <class Action>
auto without_gil(const Action& action)
{
    const py::gil_scoped_release released;
    return action();
}

//! A Python object on its way to from_python(), which makes a \p T of it.
template <class T>
struct unconverted {
    py::handle value;
};

// What to ask of pybind11 for a parameter of type T. It converts the types that have no
// from_python() by itself, such as flags and strings.
template <class T>
auto wanted(std::decay_t<T>* result)
    -> decltype(from_python(argument(), *result), unconverted<std::decay_t<T>>());
template <class T>
T wanted(...);
template <class T>
using passed = decltype(wanted<T>(nullptr));

template <class T>
T convert(const char* name, unconverted<T>& given)
{
    return argument{ name, given.value }.as<T>();
}

template <class T>
T& convert(const char* /*name*/, T& given)
{
    return given; // NOLINT(bugprone-return-const-ref-*): it outlives the call.
}

/*!
 * What to give def() for \p function. It converts the arguments in order, refuses a bad
 * one by the name of its py::arg among the \p extras, and then calls without the GIL.
 */
template <class Result, class... Parameters, class... Extras>
auto checked(const std::function<Result(Parameters...)>& function,
             const Extras&... extras)
{
    std::vector<const char*> names;
    const auto note = [&](const auto& extra) {
        if constexpr (std::is_convertible_v<decltype(extra), const py::arg&>)
            names.push_back(extra.name);
    };
    (note(extras), ...);

    return [=](passed<Parameters>... values) {
        auto name = names.begin();
        const auto next = [&](auto& value) -> decltype(auto) {
            return convert(*name++, value);
        };
        const std::tuple<decltype(next(values))...> arguments{ next(values)... };
        return without_gil([&] { return std::apply(function, arguments); });
    };
}

//! A py::class_ whose constructor and methods may be checked().
template <class Class, class... Bases>
struct checked_class : py::class_<Class, Bases..., std::shared_ptr<Class>> {
    using py::class_<Class, Bases..., std::shared_ptr<Class>>::class_;

    template <class Make, class... Extras>
    checked_class& init_by(const Make& make, const Extras&... extras)
    {
        this->def(py::init(checked(std::function(make), extras...)), extras...);
        return *this;
    }

    //! By the class's make(), which takes \p arguments and then the device.
    template <class... Arguments>
    checked_class& init(const Arguments&... arguments)
    {
        return init_by(&Class::make, arguments..., py::kw_only(), "device"_a = "auto");
    }

    //! Likewise, but the arguments are read as \p Types, which convert to make()'s own.
    template <class... Types, class... Arguments>
    checked_class& init_as(const Arguments&... arguments)
    {
        const std::function<typename Class::sptr(const Types&..., const std::string&)>
            make = Class::make;
        return init_by(make, arguments..., py::kw_only(), "device"_a = "auto");
    }

    //! For a make() that takes a struct. Each argument is paired with its member.
    template <class Settings, class... Types, class... Arguments>
    checked_class& init_settings(const std::pair<Types Settings::*, Arguments>&... fields)
    {
        const auto make = [fields...](const Types&... values, const std::string& device) {
            Settings settings;
            ((settings.*fields.first = values), ...);
            return Class::make(settings, device);
        };
        return init_by(make, fields.second..., py::kw_only(), "device"_a = "auto");
    }

    template <class Result, class... Parameters, class... Extras>
    checked_class& method(const char* name,
                          Result (Class::*member)(Parameters...),
                          const Extras&... extras)
    {
        return method_as<Result(Class&, Parameters...)>(name, member, extras...);
    }

    //! Likewise, but the object and the arguments are read as \p Signature has them.
    template <class Signature, class Member, class... Extras>
    checked_class& method_as(const char* name, Member member, const Extras&... extras)
    {
        this->def(name,
                  checked(std::function<Signature>(member), "self"_a, extras...),
                  extras...);
        return *this;
    }
};

//! The Python class of a block that computes.
template <class Block, class Base = device_block>
auto bind_block(py::module_& module, const std::string& name, const char* help)
{
    return checked_class<Block, Base>(module, name.c_str(), help);
}

//! That of any other block, whose base is virtual.
template <class Block, class Base = block>
auto bind_plain_block(py::module_& module, const char* name, const char* help)
{
    return checked_class<Block, Base>(module, name, py::multiple_inheritance(), help);
}

void bind_array_blocks(py::module_& module);
void bind_filters(py::module_& module);
void bind_channels(py::module_& module);
void bind_cfar(py::module_& module);
void bind_monitoring(py::module_& module);
void bind_python_block(py::module_& module);
void bind_radar(py::module_& module);
void bind_kernel(py::module_& module);

} // namespace gr::gpudsp::bindings

//! Takes any object, and names its type for help().
template <class T>
struct pybind11::detail::type_caster<gr::gpudsp::bindings::unconverted<T>> {
    static constexpr auto number = const_name<std::is_integral_v<T>>("int", "float");
    static constexpr auto other = const_name<std::is_enum_v<T>>("str", "object");
    PYBIND11_TYPE_CASTER(gr::gpudsp::bindings::unconverted<T>,
                         const_name<std::is_arithmetic_v<T>>(number, other));

    bool load(handle source, bool /*convert*/)
    {
        value = { source };
        return true;
    }
};
