// SPDX-License-Identifier: GPL-3.0-or-later

#include "arrays.h"

namespace gr::gpudsp::bindings {
namespace {

//! The layout of DLPack's DLTensor, with which a capsule named "dltensor" begins.
struct dl_tensor {
    void* data;
    std::int32_t device_type, device_id;
    std::int32_t axes;
    std::uint8_t type_code, bits;
    std::uint16_t lanes;
    const std::int64_t* shape;
    const std::int64_t* strides; //!< In elements; null if contiguous.
    std::uint64_t byte_offset;
};

enum dl_device { cpu = 1, cuda = 2, cuda_pinned = 3, cuda_managed = 13 };

//! CUDA's legacy default stream, as both DLPack and the CUDA array interface number it.
constexpr int default_stream = 1;

py::dtype type_of(const char* name, const dl_tensor& tensor)
{
    constexpr std::string_view kinds = "iuf  cb"; // NumPy's, for each type code.
    const char kind = tensor.type_code < kinds.size() ? kinds[tensor.type_code] : ' ';
    if (kind == ' ' || tensor.lanes != 1 || tensor.bits % 8 != 0)
        refuse(std::string("the DLPack type of ") + name,
               py::make_tuple(tensor.type_code, tensor.bits, tensor.lanes),
               "be one that NumPy has");
    return py::dtype(kind + std::to_string(tensor.bits / 8));
}

// The capsule is never marked as consumed, so it releases the tensor when it dies.
py::capsule capsule_of(const char* name, const py::object& tensor, bool is_on_gpu)
{
    try {
        // The library makes the given stream wait for the work on the tensor.
        const py::object give = tensor.attr("__dlpack__");
        return is_on_gpu ? give("stream"_a = default_stream) : give();
    } catch (const py::error_already_set& refusal) {
        throw py::value_error(std::string(name) + " cannot be shared through DLPack: " +
                              std::string(py::str(refusal.value())));
    }
}

} // namespace

py::object from_dlpack(const char* name, const py::object& tensor)
{
    const py::tuple place = tensor.attr("__dlpack_device__")();
    const int device = py::int_(place[0]);
    const bool is_on_gpu = device == cuda || device == cuda_managed;
    if (!is_on_gpu && device != cpu && device != cuda_pinned)
        refuse(std::string("the DLPack device of ") + name,
               place,
               "be the host or a CUDA GPU");

    const py::capsule owner = capsule_of(name, tensor, is_on_gpu);
    const auto* found =
        static_cast<dl_tensor*>(PyCapsule_GetPointer(owner.ptr(), "dltensor"));
    if (!found)
        throw py::error_already_set();
    const py::dtype type = type_of(name, *found);
    const std::vector<py::ssize_t> shape(found->shape, found->shape + found->axes);
    std::vector<py::ssize_t> strides;
    for (int axis = 0; found->strides && axis < found->axes; ++axis)
        strides.push_back(found->strides[axis] * type.itemsize());
    const char* data = static_cast<char*>(found->data) + found->byte_offset;
    if (!is_on_gpu)
        return py::array(type, shape, strides, data, owner);

    const py::dict interface(
        "data"_a = py::make_tuple(reinterpret_cast<std::uintptr_t>(data), false),
        "typestr"_a = type.attr("str"),
        "shape"_a = shape,
        "strides"_a = strides.empty() ? py::none() : py::cast(strides),
        "stream"_a = default_stream);
    return py::module_::import("types").attr("SimpleNamespace")(
        "owner"_a = owner, "__cuda_array_interface__"_a = interface);
}

} // namespace gr::gpudsp::bindings
