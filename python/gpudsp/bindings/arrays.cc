// SPDX-License-Identifier: GPL-3.0-or-later

#include "arrays.h"
#include <gnuradio/gpudsp/kernel/memory.h>
#include <numeric>

namespace gr::gpudsp::bindings {
namespace {

constexpr const char* gpu_interface = "__cuda_array_interface__";

void require_type(const char* name, const py::dtype& given, const py::dtype& wanted)
{
    if (!given.equal(wanted))
        refuse(std::string("the dtype of ") + name,
               py::str(py::handle(given)),
               "be " + std::string(py::str(py::handle(wanted))));
}

bool is_contiguous(const std::vector<py::ssize_t>& shape,
                   const py::object& strides,
                   py::ssize_t step)
{
    if (strides.is_none())
        return true;
    const auto given = strides.cast<std::vector<py::ssize_t>>();
    for (std::size_t axis = shape.size(); axis-- > 0; step *= shape[axis])
        if (shape[axis] > 1 && given.at(axis) != step)
            return false;
    return true;
}

array_view on_gpu(const char* name,
                  const py::object& array,
                  const py::dtype& type,
                  const std::string& device,
                  bool to_write)
{
    if (device.rfind("cuda", 0) != 0)
        throw py::value_error(std::string(name) +
                              " is on a GPU, but must be on the host when device is " +
                              device);
    const py::object get = array.attr(gpu_interface).attr("get");
    const auto [address, is_read_only] =
        get("data").cast<std::pair<std::uintptr_t, bool>>();
    const py::object stream = get("stream");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the interface gives an integer.
    void* data = reinterpret_cast<void*>(address);
    array_view view{ array,
                     data,
                     get("shape").cast<std::vector<py::ssize_t>>(),
                     stream.is_none() ? 0 : stream.cast<std::uintptr_t>() };

    require_type(name, py::dtype::from_args(get("typestr")), type);
    if (view.size() > 0 && !is_contiguous(view.shape, get("strides"), type.itemsize()))
        refuse(std::string("the stride of ") + name,
               get("strides"),
               "be contiguous on a GPU");
    if (to_write && is_read_only)
        throw py::value_error(std::string(name) + " is read-only, but must be writable");
    return view;
}

array_view on_host(const py::array& array)
{
    return { array,
             const_cast<void*>(array.data()),
             { array.shape(), array.shape() + array.ndim() },
             {} };
}

} // namespace

std::size_t array_view::size() const
{
    return std::accumulate(
        shape.begin(), shape.end(), std::size_t{ 1 }, std::multiplies<>());
}

void array_view::await(const std::string& device) const
{
    if (gpu_stream)
        kernel::wait_for(device, *gpu_stream);
}

py::object unwrapped(const char* name, const py::object& array)
{
    if (py::isinstance<py::array>(array)) {
        if (py::isinstance(array, py::module_::import("numpy.ma").attr("MaskedArray")))
            throw py::value_error(std::string(name) +
                                  " is a masked array, but must be a plain one, such as "
                                  "its filled() gives");
        return array;
    }
    const bool is_tensor =
        py::hasattr(array, "__dlpack__") && !py::hasattr(array, gpu_interface);
    return is_tensor ? from_dlpack(name, array) : array;
}

array_view readable(const char* name,
                    const py::object& object,
                    const py::dtype& type,
                    const std::string& device)
{
    const py::object array = unwrapped(name, object);
    if (py::hasattr(array, gpu_interface))
        return on_gpu(name, array, type, device, false);

    const py::array given = py::array::ensure(array);
    if (!has_numbers(given))
        refuse(name, array, "be an array of numbers");
    if (given.dtype().kind() == 'c' && type.kind() != 'c')
        refuse(std::string("the dtype of ") + name,
               py::str(py::handle(given.dtype())),
               "be real, not complex, for this operation");
    return on_host(py::module_::import("numpy").attr("require")(given, type, "CA"));
}

array_view writable(const char* name,
                    const py::object& object,
                    const py::dtype& type,
                    const std::string& device)
{
    const py::object array = unwrapped(name, object);
    if (py::hasattr(array, gpu_interface))
        return on_gpu(name, array, type, device, true);

    if (!py::isinstance<py::array>(array))
        refuse(name, array, "be a NumPy array, a DLPack tensor or an array on the GPU");
    const py::array given(array);
    require_type(name, given.dtype(), type);
    if (!given.attr("flags").attr("carray").cast<bool>())
        throw py::value_error(
            std::string(name) +
            " is read-only or strided, but must be writable and contiguous");
    return on_host(given);
}

} // namespace gr::gpudsp::bindings
