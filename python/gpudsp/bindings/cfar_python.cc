// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/cfar_1d.h>
#include <gnuradio/gpudsp/cfar_2d.h>
#include <gnuradio/gpudsp/kernel/cfar_2d.h>

namespace gr::gpudsp::bindings {

static void from_python(const argument& given, cfar_method& method)
{
    method = cfar_method(given.one_of({ "ca", "go", "so", "os", "median" }));
}

static void from_python(const argument& given, cfar_window& window)
{
    window = cfar_window(given.one_of({ "box", "cross" }));
}

static void from_python(const argument& given, cfar_edge& edge)
{
    edge = cfar_edge(given.one_of({ "shrink", "wrap", "clamp" }));
}

template <class T>
struct per_axis {
    T rows, cols;
};

template <class T>
static void from_python(const argument& given, per_axis<T>& result)
{
    const auto value = py::reinterpret_borrow<py::object>(given.value);
    const bool is_one =
        py::isinstance<py::array>(value)
            ? py::array(value).ndim() == 0
            : py::isinstance<py::str>(value) || !py::isinstance<py::sequence>(value);
    if (!is_one && py::len(value) != 2)
        given.refuse("be one value or a (rows, cols) pair");
    from_python({ given.name, is_one ? value : value[py::int_(0)] }, result.rows);
    from_python({ given.name, is_one ? value : value[py::int_(1)] }, result.cols);
}

//! Gives \p type cfar_2d's constructor. \p make takes the settings and the \p keywords.
template <class Type, class Result, class... Values, class... Keywords>
static void init_cfar_2d(Type& type,
                         Result (*make)(const cfar_2d_settings&, Values...),
                         const Keywords&... keywords)
{
    type.init_by(
        [make](int rows,
               int cols,
               per_axis<int> train,
               per_axis<int> guard,
               cfar_window window,
               cfar_method method,
               double pfa,
               double factor,
               int rank,
               int looks,
               per_axis<cfar_edge> edge,
               Values... values) {
            return make({ rows,
                          cols,
                          { train.rows, guard.rows, edge.rows },
                          { train.cols, guard.cols, edge.cols },
                          window,
                          { method, pfa, factor, rank, looks } },
                        values...);
        },
        "rows"_a,
        "cols"_a,
        "train"_a,
        "guard"_a,
        "window"_a = "box",
        "method"_a = "ca",
        "pfa"_a = 1e-6,
        "factor"_a = 0.0,
        "rank"_a = 0,
        "looks"_a = 0,
        "edge"_a = "shrink",
        py::kw_only(),
        keywords...);
}

//! The C++ side of gpudsp.kernel.cfar_2d.
static void bind_array_detector(py::module_& module)
{
    PYBIND11_NUMPY_DTYPE(detection, frame, row, col, power, noise);
    checked_class<kernel::cfar_2d> type(module, "_cfar_2d");
    const auto make = [](const cfar_2d_settings& settings, const std::string& device) {
        return kernel::cfar_2d(settings, device);
    };
    init_cfar_2d(type, +make, "device"_a);
    type.method("detect", &kernel::cfar_2d::detect, "frames"_a, "count"_a, "out"_a)
        .method("threshold", &kernel::cfar_2d::threshold, "frames"_a, "count"_a, "out"_a)
        .def("device", &kernel::cfar_2d::device)
        .def("factor", &kernel::cfar_2d::factor)
        .def("find",
             [](kernel::cfar_2d& self, py::handle frames, std::size_t count, bool peaks) {
                 const auto* data = argument{ "frames", frames }.as<const float*>();
                 return to_numpy(
                     without_gil([&] { return self.find(data, count, peaks); }));
             });
}

void bind_cfar(py::module_& module)
{
    bind_block<cfar_block>(module, "cfar_block", "What both CFAR blocks offer.")
        .method("set_factor",
                &cfar_block::set_factor,
                "factor"_a,
                "Fixes the factor; 0 returns to the one solved for pfa().")
        .method("set_pfa",
                &cfar_block::set_pfa,
                "pfa"_a,
                "Solves the factor for pfa, in place of any fixed one.")
        .method("set_threshold",
                &cfar_block::set_threshold,
                "pfa"_a,
                "factor"_a,
                "Both at once; a positive factor wins.")
        .def(
            "factor", &cfar_block::factor, releases_gil(), "The factor of a full window.")
        .def("pfa", &cfar_block::pfa, releases_gil());

    bind_block<cfar_1d, cfar_block>(
        module,
        "cfar_1d",
        "A constant-false-alarm-rate detector along a stream of linear power.\n\n"
        "Output 0 is the value at a detection and 0 elsewhere; output 1 is the "
        "threshold. Both lag the input by train + guard items.")
        .init_by(
            [](int train,
               int guard,
               cfar_method method,
               double pfa,
               double factor,
               int rank,
               int looks,
               const std::string& device) {
                return cfar_1d::make(
                    train, guard, { method, pfa, factor, rank, looks }, device);
            },
            "train"_a,
            "guard"_a,
            "method"_a = "ca",
            "pfa"_a = 1e-6,
            "factor"_a = 0.0,
            "rank"_a = 0,
            "looks"_a = 1,
            py::kw_only(),
            "device"_a = "auto");

    auto frames = bind_block<cfar_2d, cfar_block>(
        module,
        "cfar_2d",
        "A constant-false-alarm-rate detector on frames of linear power, one row per "
        "item.\n\n"
        "Output 0 is the value at a detection and 0 elsewhere; output 1 is the "
        "threshold. train, guard and edge take one value or a (rows, cols) pair. looks=0 "
        "follows the frame tags. With several channels, input 1 takes a range-Doppler "
        "block's output 1, for target_extractor's angles.");
    init_cfar_2d(frames, &cfar_2d::make, "device"_a = "auto", "channels"_a = 1);
    frames
        .method("set_max_detections",
                &cfar_2d::set_max_detections,
                "n"_a,
                "The maximum number of detections in a frame's message.")
        .def("max_detections", &cfar_2d::max_detections);
    bind_array_detector(module);
}

} // namespace gr::gpudsp::bindings
