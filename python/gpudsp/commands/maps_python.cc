// SPDX-License-Identifier: GPL-3.0-or-later

// What gpudsp_cfar needs of apps/io: tables in text, and the types of raw samples.

#include "io/foreign_files.h"
#include "io/text/text.h"
#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace gr::gpudsp::bindings {

namespace py = pybind11;

static py::object
read_matrix(const std::string& path, const std::string& columns, const py::function& warn)
{
    const io::word_list data{ "power", "psd", "db", "dbm", "magnitude", "level" };
    const io::word_list axes{ "t",     "time",      "timestamp", "f",
                              "freq",  "frequency", "hz",        "hertz",
                              "range", "distance",  "index",     "bin" };
    const io::text_file file(path,
                             [&](const std::string& text) { warn(py::bytes(text)); });
    const io::text_table table = io::read_table(file, { false, data, axes, 28, columns });
    const py::array_t<std::complex<float>> cells(
        { table.values.size() / table.columns, table.columns }, table.values.data());
    return table.is_complex ? py::object(cells) : py::object(cells.attr("real"));
}

//! NumPy's name for one number, and whether a sample has two.
static std::optional<std::pair<std::string, bool>>
raw_type(const std::string& path, const std::optional<std::string>& flag)
{
    io::refuse_matlab_file(path);
    if (!flag && io::container_of(path) != io::container::raw)
        throw std::runtime_error(path + ": it is a recording, not a map of powers");
    const auto format = flag ? io::sample_format::of_flag("--format", *flag)
                             : io::sample_format::of_path(path);
    if (!format)
        return {};
    const char order = format->is_big_endian ? '>' : '<';
    const char kind = static_cast<char>(format->kind);
    return { { fmt::format("{}{}{}", order, kind, format->width), format->is_complex } };
}

void bind_maps(py::module& module)
{
    module.def("read_matrix", read_matrix).def("raw_type", raw_type);
}

} // namespace gr::gpudsp::bindings
