// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "conversion.h"
#include <optional>

namespace gr::gpudsp::bindings {

//! A contiguous array, NumPy's or a GPU's, and whatever keeps it alive.
struct array_view {
    py::object owner;
    void* data = nullptr;
    std::vector<py::ssize_t> shape;
    //! For an array on a GPU: the stream to wait for, or 0 for the whole device.
    std::optional<std::uintptr_t> gpu_stream;

    std::size_t size() const;

    //! Waits for the work that the array's library has queued on it. Needs no GIL.
    void await(const std::string& device) const;
};

/*!
 * Borrows the memory of an object with `__dlpack__`: as a NumPy array if it is on the
 * host, and else as an object with `__cuda_array_interface__`.
 */
py::object from_dlpack(const char* name, const py::object& tensor);

//! Borrows a DLPack tensor, refuses a masked array, and passes anything else.
py::object unwrapped(const char* name, const py::object& array);

//! An array to read. One on the host is converted to \p type if need be.
array_view readable(const char* name,
                    const py::object& array,
                    const py::dtype& type,
                    const std::string& device);

//! An array to write in place, which must have \p type already.
array_view writable(const char* name,
                    const py::object& array,
                    const py::dtype& type,
                    const std::string& device);

} // namespace gr::gpudsp::bindings
