// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "arrays.h"
#include "cfar_arguments.h"
#include <gnuradio/gpudsp/kernel/cfar_2d.h>
#include <gnuradio/gpudsp/kernel/fir.h>
#include <gnuradio/gpudsp/kernel/memory.h>
#include <mutex>
#include <variant>

namespace gr::gpudsp::bindings {

static py::dtype dtype_of(const argument& given)
{
    try {
        return py::dtype::from_args(py::reinterpret_borrow<py::object>(given.value));
    } catch (const py::error_already_set&) {
        given.refuse("be a NumPy type");
    }
}

//! Only its type matters.
using any_sample = std::variant<float, gr_complex>;
using any_taps = std::variant<std::vector<float>, std::vector<gr_complex>>;

static void from_python(const argument& given, any_sample& sample)
{
    const py::dtype type = dtype_of(given);
    if (type.kind() == 'c')
        sample = gr_complex();
    else if (type.kind() != 'f')
        refuse(given.name, py::str(py::handle(type)), "be float32 or complex64");
}

static void from_python(const argument& given, any_taps& taps)
{
    const py::object values =
        unwrapped("taps", py::reinterpret_borrow<py::object>(given.value));
    if (const auto array = py::array::ensure(values);
        array && array.dtype().kind() == 'c')
        taps = std::vector<gr_complex>();
    std::visit([&](auto& list) { from_python({ given.name, values }, list); }, taps);
}

namespace {

//! Lets one Python thread at a time use an object whose calls release the GIL.
std::unique_lock<std::mutex> take_turn(std::mutex& mutex)
{
    return without_gil([&] { return std::unique_lock(mutex); });
}

py::tuple shape_of(const array_view& array) { return py::cast(array.shape); }

std::size_t rows_in(const std::vector<py::ssize_t>& shape)
{
    return shape.size() == 2 ? shape[0] : 1;
}

py::object given_out(const py::object& out)
{
    if (out.is_none())
        refuse("out", out, "be an array");
    return out;
}

using any_filter =
    std::variant<kernel::fir_fff, kernel::fir_fcc, kernel::fir_ccf, kernel::fir_ccc>;

class fir_object
{
public:
    explicit fir_object(any_filter filter) : d_filter(std::move(filter)) {}

    static auto make(const any_taps& taps,
                     int decimation,
                     any_sample sample,
                     int interpolation,
                     double center_freq,
                     double sampling_freq,
                     const std::string& device)
    {
        require(center_freq == 0 || interpolation == 1,
                "interpolation",
                interpolation,
                "be 1 in a filter with a center_freq");
        require_positive("sampling_freq", sampling_freq);
        const auto design = [&](auto in, const auto& values) -> any_filter {
            using tap = std::decay_t<decltype(values[0])>;
            using filter = kernel::fir<decltype(in), decltype(in * tap()), tap>;
            if (center_freq == 0)
                return filter(values, interpolation, decimation, device);
            return filter(values, decimation, center_freq, sampling_freq, device);
        };
        return std::make_shared<fir_object>(std::visit(design, sample, taps));
    }

    std::string device() const
    {
        return std::visit([](const auto& filter) { return filter.device(); }, d_filter);
    }

    std::size_t output_size(std::int64_t count)
    {
        if (count < 0)
            refuse("count", py::int_(count), "not be negative");
        const auto turn = take_turn(d_mutex);
        return std::visit([&](const auto& filter) { return filter.output_size(count); },
                          d_filter);
    }

    py::object push(const py::object& x) { return run(x, py::none()); }
    py::object push_into(const py::object& x, const py::object& out)
    {
        return run(x, given_out(out));
    }

    py::array flush()
    {
        const auto turn = take_turn(d_mutex);
        return std::visit(
            [this](auto& filter) {
                const auto tail = without_gil([&] { return filter.flush(); });
                auto shape = std::exchange(d_shape, { 0 });
                shape.back() = static_cast<py::ssize_t>(
                    tail.size() / std::max<std::size_t>(rows_in(shape), 1));
                return py::array(shape, tail.data());
            },
            d_filter);
    }

private:
    //! Returns the number of outputs, or if \p out is None a new array of them.
    py::object run(const py::object& x, const py::object& out)
    {
        const auto turn = take_turn(d_mutex);
        return std::visit([&](auto& filter) { return push_to(filter, x, out); },
                          d_filter);
    }

    template <class In, class Out, class Tap>
    py::object
    push_to(kernel::fir<In, Out, Tap>& filter, const py::object& x, const py::object& out)
    {
        const std::string device = filter.device();
        const array_view from = readable("x", x, py::dtype::of<In>(), device);
        if (from.shape.size() != 1 && from.shape.size() != 2)
            refuse("the shape of x", shape_of(from), "have one or two dimensions");
        const std::size_t rows = rows_in(from.shape),
                          count = filter.output_size(from.shape.back());
        std::vector<py::ssize_t> shape = from.shape;
        shape.back() = static_cast<py::ssize_t>(count);

        const py::object target = out.is_none() ? py::array_t<Out>(shape) : out;
        const array_view to = writable("out", target, py::dtype::of<Out>(), device);
        if (shape.size() == 1 && to.size() < count)
            refuse("the size of out",
                   py::int_(to.size()),
                   "be at least " + std::to_string(count));
        if (shape.size() == 2 &&
            (to.shape.size() != 2 || to.shape[0] != shape[0] || to.shape[1] < shape[1]))
            refuse("the shape of out",
                   shape_of(to),
                   py::str("be ({}, at least {})").format(rows, count));
        without_gil([&] {
            from.await(device);
            to.await(device);
            filter.push(static_cast<const In*>(from.data),
                        rows,
                        from.shape.back(),
                        static_cast<Out*>(to.data),
                        shape.size() == 2 ? to.shape[1] : count);
        });
        d_shape = shape;
        return out.is_none() ? target : py::int_(count);
    }

    std::mutex d_mutex;
    any_filter d_filter;
    std::vector<py::ssize_t> d_shape{ 0 }; //!< Of the latest push's output.
};

struct found_cell {
    std::int64_t frame;
    std::int32_t row, col;
    float power, noise;
};

class cfar_object
{
public:
    using method = void (kernel::cfar_2d::*)(const float*, std::size_t, float*);

    cfar_object(const cfar_2d_settings& settings, const std::string& device)
        : d_detector(settings, device), d_rows(settings.rows), d_cols(settings.cols)
    {
    }

    std::string device() const { return d_detector.device(); }
    double factor() const { return d_detector.factor(); }

    //! Returns \p out, or if that is None a new array.
    py::object run(method action, const py::object& frames, const py::object& out)
    {
        const array_view from = view_of(frames);

        py::object target = out.is_none() ? py::array_t<float>(from.shape) : out;
        const array_view to = writable("out", target, py::dtype::of<float>(), device());
        if (to.shape != from.shape)
            refuse("the shape of out",
                   shape_of(to),
                   py::str("be that of frames, {}").format(shape_of(from)));
        without_gil([&] {
            const std::lock_guard turn(d_mutex);
            from.await(device());
            to.await(device());
            (d_detector.*action)(static_cast<const float*>(from.data),
                                 from.size() / d_rows / d_cols,
                                 static_cast<float*>(to.data));
        });
        return target;
    }

    py::array_t<found_cell> find(const py::object& frames, bool peaks)
    {
        const array_view from = view_of(frames);
        const std::vector<detection> hits = without_gil([&] {
            const std::lock_guard turn(d_mutex);
            from.await(device());
            return d_detector.find(static_cast<const float*>(from.data),
                                   from.size() / d_rows / d_cols,
                                   peaks);
        });
        std::vector<found_cell> cells;
        cells.reserve(hits.size());
        for (const detection& hit : hits)
            cells.push_back({ hit.frame, hit.row, hit.col, hit.power, hit.noise });
        return to_numpy(cells);
    }

private:
    array_view view_of(const py::object& frames) const
    {
        array_view view = readable("frames", frames, py::dtype::of<float>(), device());
        const std::size_t axes = view.shape.size();
        if ((axes != 2 && axes != 3) || view.shape[axes - 2] != d_rows ||
            view.shape[axes - 1] != d_cols)
            refuse("the shape of frames",
                   shape_of(view),
                   py::str("be ({0}, {1}) or (n, {0}, {1})").format(d_rows, d_cols));
        return view;
    }
    std::mutex d_mutex;
    kernel::cfar_2d d_detector;
    const int d_rows, d_cols;
};

py::array
empty(const py::object& shape, const py::object& dtype, const std::string& device)
{
    // NumPy checks the shape, and works out the size, without allocating.
    const auto numpy = py::module_::import("numpy");
    const py::object cell =
        numpy.attr("zeros")(py::tuple(), dtype_of({ "dtype", dtype }));
    py::array model;
    try {
        model = numpy.attr("broadcast_to")(cell, shape);
    } catch (const py::error_already_set&) {
        refuse("shape", shape, "be a count or a tuple of counts");
    }
    if (model.dtype().attr("hasobject").cast<bool>())
        refuse("dtype", dtype, "hold no Python objects");

    auto memory = std::make_unique<std::shared_ptr<void>>(without_gil(
        [&, bytes = model.nbytes()] { return kernel::allocate(bytes, device); }));
    void* data = memory->get();
    const py::capsule owner(memory.release(), [](void* held) {
        delete static_cast<std::shared_ptr<void>*>(held);
    });
    return { model.dtype(),
             std::vector<py::ssize_t>(model.shape(), model.shape() + model.ndim()),
             data,
             owner };
}

} // namespace

void bind_kernel(py::module_& module)
{
    const py::object complex64 = py::module_::import("numpy").attr("complex64");
    checked_class<fir_object>(
        module,
        "fir",
        "A FIR filter on arrays of dtype float32 or complex64.\n\nAll pushes and the "
        "flush, joined, are scipy.signal.upfirdn(taps, x, interpolation, decimation). "
        "Each row of a 2-D x is a stream of its own. A center_freq "
        "is first shifted to zero, as in freq_xlating_fir_filter.")
        .init_by(&fir_object::make,
                 "taps"_a,
                 "decimation"_a = 1,
                 "dtype"_a = complex64,
                 py::kw_only(),
                 "interpolation"_a = 1,
                 "center_freq"_a = 0.0,
                 "sampling_freq"_a = 1.0,
                 "device"_a = "auto")
        .def("device", &fir_object::device)
        .def("output_size",
             &fir_object::output_size,
             "count"_a,
             "How many outputs a push of count samples would give now.")
        .def("push",
             &fir_object::push,
             "x"_a,
             "Filters x, carrying the state from call to call.")
        .def("push_into",
             &fir_object::push_into,
             "x"_a,
             "out"_a,
             "As push, into out; returns the number of outputs per row. Either array may "
             "be on the GPU.")
        .def("flush",
             &fir_object::flush,
             "The tail of the convolution; then a new stream begins.");

    PYBIND11_NUMPY_DTYPE(found_cell, frame, row, col, power, noise);
    checked_class<cfar_object> detector(
        module,
        "cfar_2d",
        "The cfar_2d block on arrays of shape (rows, cols) or (n, rows, cols).");
    const auto make = [](const cfar_2d_settings& settings, const std::string& device) {
        return std::make_shared<cfar_object>(settings, device);
    };
    init_cfar_2d(detector, +make, 1, "device"_a = "auto");
    detector.def("device", &cfar_object::device)
        .def("find",
             &cfar_object::find,
             "frames"_a,
             "peaks"_a = false,
             "A structured array of frame, row, col, power and noise, the strongest "
             "first. With peaks, only cells that are the greatest of their 3 x 3.")
        .def("factor", &cfar_object::factor, "The factor of a full window.")
        .def(
            "detect",
            [](cfar_object& self, const py::object& frames) {
                return self.run(&kernel::cfar_2d::detect, frames, py::none());
            },
            "frames"_a,
            "The value at each detection, and 0 elsewhere.")
        .def(
            "detect_into",
            [](cfar_object& self, const py::object& frames, const py::object& out) {
                self.run(&kernel::cfar_2d::detect, frames, given_out(out));
            },
            "frames"_a,
            "out"_a,
            "As detect, into out. Either array may be on the GPU.")
        .def(
            "threshold",
            [](cfar_object& self, const py::object& frames) {
                return self.run(&kernel::cfar_2d::threshold, frames, py::none());
            },
            "frames"_a,
            "Each cell's threshold; NaN where it has no training cell.");

    module.def("empty",
               &empty,
               "shape"_a,
               "dtype"_a = py::dtype::of<float>(),
               py::kw_only(),
               "device"_a = "auto",
               "An uninitialised NumPy array, pinned if the device is a GPU.");
}

} // namespace gr::gpudsp::bindings
