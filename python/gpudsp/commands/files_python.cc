// SPDX-License-Identifier: GPL-3.0-or-later

// The sample files of apps/io, for the commands in Python. This is a module of its own,
// so that the blocks load without libsndfile.

#include "arguments.h"
#include "io/recording.h"
#include <pybind11/complex.h>
#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <algorithm>
#include <mutex>

namespace gr::gpudsp::bindings {
namespace {

namespace py = pybind11;
using samples = py::array_t<std::complex<float>>;

//! One complex channel of a pipe, or of a file, which any thread may read from any place.
class iq_file
{
public:
    iq_file(const std::string& path,
            const std::optional<std::string>& format,
            std::int64_t channel,
            std::optional<double> rate,
            std::optional<double> centre,
            const std::function<void(py::bytes)>& say)
    {
        const auto note = [say](const std::string& text) {
            const py::gil_scoped_acquire held;
            say(py::bytes(text));
        };
        io::recording_hints hints{ {}, 0, rate, centre, note };
        if (format)
            hints.format = io::sample_format::of_flag("--format", *format);
        d_file = io::open_recording(
            path, hints, [note](const std::string& text) { note("warning: " + text); });

        const io::stream_layout& layout = d_file->layout;
        const bool is_stereo = d_file->origin.sound_format != 0 && layout.channels == 2;
        if (!layout.is_complex && !is_stereo)
            throw std::runtime_error(path +
                                     ": its samples are real, but must be complex, "
                                     "or I and Q in a sound file's two channels");
        d_channel =
            require_range("--channel", channel, 0, is_stereo ? 0 : layout.channels - 1);
        d_frames.resize(chunk_frames * layout.frame_floats());
        if (!layout.frames)
            return;

        // A file's defects show at its ends, so warn about them now.
        d_length = *layout.frames;
        d_file->read(d_frames.data(), chunk_frames);
        d_file->seek(d_length);
        d_file->read(d_frames.data(), 1);
        d_next = d_length;
    }

    const io::recording& file() const { return *d_file; }

    samples read(std::uint64_t first, std::size_t count)
    {
        require(first <= d_length && count <= d_length - first,
                "count",
                count,
                "lie within the file");
        samples result(static_cast<py::ssize_t>(count));
        std::complex<float>* to = result.mutable_data();
        {
            const py::gil_scoped_release released;
            fill(to, first, count);
        }
        return result;
    }

    //! A pipe's next samples: none if none come within \p seconds, and nothing at its
    //! end.
    std::optional<samples> receive(double seconds)
    {
        std::vector<std::complex<float>> got;
        {
            const py::gil_scoped_release released;
            if (d_file->is_ready(std::chrono::milliseconds(std::lround(1e3 * seconds)))) {
                got.resize(chunk_frames);
                got.resize(read_chunk(got.data(), chunk_frames));
                if (got.empty())
                    return {};
            }
        }
        return samples(static_cast<py::ssize_t>(got.size()), got.data());
    }

private:
    static constexpr std::size_t chunk_frames = 16384;

    std::size_t read_chunk(std::complex<float>* to, std::size_t maximum)
    {
        const std::size_t got =
            d_file->read(d_frames.data(), std::min(chunk_frames, maximum));
        const std::size_t step = d_file->layout.frame_floats();
        for (std::size_t i = 0; i < got; ++i)
            to[i] = { d_frames[i * step + 2 * d_channel],
                      d_frames[i * step + 2 * d_channel + 1] };
        return got;
    }

    void fill(std::complex<float>* to, std::uint64_t first, std::size_t count)
    {
        const std::lock_guard lock(d_mutex);
        if (first != d_next)
            d_file->seek(first);
        for (d_next = first; d_next < first + count;) {
            const std::size_t got =
                read_chunk(to + (d_next - first), first + count - d_next);
            if (got == 0)
                throw std::runtime_error(d_file->origin.paths.back() +
                                         ": it ends before its last sample");
            d_next += got;
        }
    }

    int d_channel = 0;
    std::unique_ptr<io::recording> d_file;
    std::uint64_t d_length = 0;

    std::mutex d_mutex;
    std::uint64_t d_next = 0;
    std::vector<float> d_frames;
};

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

void bind_maps(py::module& module);

PYBIND11_MODULE(_files, module)
{
    using namespace py::literals;
    py::register_local_exception_translator(translate);
    bind_maps(module);
    module.def("sigmf_type", [](const std::string& flag) {
        return io::sample_format::of_flag("--format", flag).sigmf_name();
    });
    py::class_<iq_file>(module, "IqFile", "One complex channel of a sample file.")
        .def(py::init<const std::string&,
                      const std::optional<std::string>&,
                      std::int64_t,
                      std::optional<double>,
                      std::optional<double>,
                      const std::function<void(py::bytes)>&>(),
             "path"_a,
             "format"_a,
             "channel"_a,
             "samp_rate"_a,
             "center_freq"_a,
             "say"_a)
        .def("read", &iq_file::read, "first"_a, "count"_a)
        .def("receive", &iq_file::receive, "seconds"_a)
        .def_property_readonly(
            "length", [](const iq_file& self) { return self.file().layout.frames; })
        .def_property_readonly(
            "samp_rate", [](const iq_file& self) { return self.file().layout.rate; })
        .def_property_readonly("paths",
                               [](const iq_file& self) {
                                   py::list paths;
                                   for (const std::string& path :
                                        self.file().origin.paths)
                                       paths.append(py::bytes(path));
                                   return paths;
                               })
        .def_property_readonly("sigmf_metadata", [](const iq_file& self) {
            return self.file().origin.sigmf_metadata;
        });
}

} // namespace gr::gpudsp::bindings
