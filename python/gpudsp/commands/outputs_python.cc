// SPDX-License-Identifier: GPL-3.0-or-later

// Output files for the commands in Python. Each appears whole or not at all.

#include "log/sigmf_writer.h"
#include <pybind11/pybind11.h>

namespace gr::gpudsp::bindings {
namespace {

namespace py = pybind11;

void write_file(const std::string& path, std::string_view content, bool may_replace)
{
    io::staged_file file(path, may_replace);
    file.write(content.data(), content.size());
    file.commit();
}

void write_recording(const std::string& stem,
                     std::string_view samples,
                     const std::string& metadata,
                     bool may_replace)
{
    io::staged_file data(stem + ".sigmf-data", may_replace),
        meta(stem + ".sigmf-meta", may_replace);
    data.write(samples.data(), samples.size());
    io::write_sigmf(meta,
                    io::new_sigmf("cf32_le", nlohmann::ordered_json::parse(metadata)));
    data.commit();
    meta.commit();
}

} // namespace

PYBIND11_MODULE(_outputs, module)
{
    // Messages hold file names, which need not be UTF-8.
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const std::runtime_error& failure) {
            const auto text = py::reinterpret_steal<py::object>(
                PyUnicode_DecodeFSDefault(failure.what()));
            PyErr_SetObject(PyExc_RuntimeError, text.ptr());
        }
    });
    const py::call_guard<py::gil_scoped_release> without_gil;
    module.def("write_file", write_file, without_gil);
    module.def("write_recording", write_recording, without_gil);
}

} // namespace gr::gpudsp::bindings
