// SPDX-License-Identifier: GPL-3.0-or-later

// The readers and writers of files, for the commands in Python. This is a module of its
// own, so that the blocks load without libsndfile.

#include "io/containers.h"
#include "io/text/text.h"
#include "log/output_file.h"
#include <pybind11/chrono.h>
#include <pybind11/complex.h>
#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <fstream>
#include <mutex>

namespace gr::gpudsp::bindings {
namespace {

namespace py = pybind11;
using speaker = std::function<void(py::bytes)>;

io::warning_sink sink_of(const speaker& say, const char* prefix)
{
    return [=](const std::string& text) {
        const py::gil_scoped_acquire held;
        say(py::bytes(prefix + text));
    };
}

io::recording::uptr open_samples(const std::string& path,
                                 const std::optional<std::string>& format,
                                 std::optional<double> rate,
                                 std::optional<double> centre,
                                 const speaker& say)
{
    io::recording_hints hints{ {}, 0, rate, centre, sink_of(say, "") };
    if (format)
        hints.format = io::sample_format::of_flag("--format", *format);
    return io::open_recording(path, hints, sink_of(say, "warning: "));
}

py::object read_frames(io::recording& file, std::size_t maximum)
{
    py::array_t<float> frames({ maximum, file.layout.frame_floats() });
    float* to = frames.mutable_data();
    py::ssize_t count = 0;
    {
        const py::gil_scoped_release released;
        count = static_cast<py::ssize_t>(file.read(to, maximum));
    }
    return frames[py::slice(0, count, 1)];
}

py::object
read_matrix(const std::string& path, const std::string& columns, const speaker& say)
{
    const io::word_list data{ "power", "psd", "db", "dbm", "magnitude", "level" };
    const io::word_list axes{ "t",     "time",      "timestamp", "f",
                              "freq",  "frequency", "hz",        "hertz",
                              "range", "distance",  "index",     "bin" };
    const io::text_file file(path, sink_of(say, "warning: "));
    const io::text_table table = io::read_table(file, { false, data, axes, 28, columns });
    const py::array_t<std::complex<float>> cells(
        { table.values.size() / table.columns, table.columns }, table.values.data());
    return table.is_complex ? py::object(cells) : py::object(cells.attr("real"));
}

//! NumPy's name for one number, and whether a sample has two.
std::optional<std::pair<std::string, bool>>
raw_type(const std::string& path, const std::optional<std::string>& flag)
{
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

//! Writes and closes the metadata of a new recording.
void write_sigmf(io::staged_file& file, const std::string& type, const std::string& text)
{
    io::write_sigmf(file, io::new_sigmf(type, io::json::parse(text)));
}

//! So that a new SigMF log and a copy of the raw input make a recording.
void describe_samples(const std::string& log, const std::string& format, double centre)
{
    output_file file(log, false);
    const std::lock_guard lock(file);
    io::json metadata = io::json::parse(std::ifstream(log));
    metadata["global"]["core:datatype"] =
        io::sample_format::of_flag("--format", format).sigmf_name();
    metadata["captures"] = { { { "core:sample_start", 0 },
                               { "core:frequency", centre } } };
    io::staged_file draft(log, true);
    io::write_sigmf(draft, std::move(metadata));
    draft.commit();
}

//! Messages hold file names, which need not be UTF-8.
void translate(std::exception_ptr thrown)
{
    const auto raise = [](PyObject* type, const std::exception& problem) {
        const auto text =
            py::reinterpret_steal<py::object>(PyUnicode_DecodeFSDefault(problem.what()));
        PyErr_SetObject(type, text.ptr());
    };
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const std::invalid_argument& mistake) {
        raise(PyExc_ValueError, mistake);
    } catch (const std::runtime_error& failure) {
        raise(PyExc_RuntimeError, failure);
    }
}

} // namespace

PYBIND11_MODULE(_files, module)
{
    using io::recording;
    py::register_local_exception_translator(translate);
    const py::call_guard<py::gil_scoped_release> without_gil;
    module.def("read_matrix", read_matrix)
        .def("raw_type", raw_type)
        .def("header_kind", io::header_kind)
        .def("refuse_foreign", io::refuse_foreign)
        .def("describe_samples", describe_samples, without_gil);

    py::class_<io::staged_file>(module, "StagedFile")
        .def(py::init<const std::string&, bool>())
        .def("write", &io::staged_file::write, without_gil)
        .def("write_sigmf", write_sigmf, without_gil)
        .def("commit", &io::staged_file::commit, without_gil);

    py::class_<recording>(module, "SampleFile")
        .def(py::init(&open_samples))
        .def("read", read_frames)
        .def("seek", &recording::seek, without_gil)
        .def("is_ready", &recording::is_ready, without_gil)
        .def("length", [](const recording& file) { return file.layout.frames; })
        .def("samp_rate", [](const recording& file) { return file.layout.rate; })
        .def("metadata",
             [](const recording& file) { return file.origin.metadata.dump(); })
        .def("paths",
             [](const recording& file) {
                 return std::vector<py::bytes>(file.origin.paths.begin(),
                                               file.origin.paths.end());
             })
        .def("complex_channels", [](const recording& file) {
            const bool is_stereo =
                file.origin.sound_format != 0 && file.layout.channels == 2;
            return is_stereo || file.layout.is_complex ? file.layout.frame_floats() / 2
                                                       : 0;
        });
}

} // namespace gr::gpudsp::bindings
