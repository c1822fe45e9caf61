// SPDX-License-Identifier: GPL-3.0-or-later

// The array blocks. Arguments have the stock blocks' names.

#include "bindings.h"
#include <gnuradio/gpudsp/add_blk.h>
#include <gnuradio/gpudsp/complex_to_arg.h>
#include <gnuradio/gpudsp/complex_to_mag.h>
#include <gnuradio/gpudsp/complex_to_mag_squared.h>
#include <gnuradio/gpudsp/complex_to_real.h>
#include <gnuradio/gpudsp/fft_vcc.h>
#include <gnuradio/gpudsp/filter_2d.h>
#include <gnuradio/gpudsp/float_to_complex.h>
#include <gnuradio/gpudsp/integrate.h>
#include <gnuradio/gpudsp/interleaved_short_to_complex.h>
#include <gnuradio/gpudsp/multiply.h>
#include <gnuradio/gpudsp/multiply_conjugate_cc.h>
#include <gnuradio/gpudsp/multiply_const.h>
#include <gnuradio/gpudsp/multiply_matrix_cc.h>
#include <gnuradio/gpudsp/nlog10_ff.h>
#include <gnuradio/gpudsp/noise_source.h>
#include <gnuradio/gpudsp/quadrature_demod_cf.h>
#include <gnuradio/gpudsp/single_pole_iir_filter.h>
#include <gnuradio/gpudsp/stream_to_vector.h>
#include <gnuradio/gpudsp/transpose.h>
#include <gnuradio/gpudsp/vector_to_stream.h>
#include <pybind11/complex.h>
#include <pybind11/stl.h>

namespace gr::gpudsp::bindings {
namespace {

using namespace py::literals;
using py::object;

template <class T>
std::vector<std::vector<T>> to_matrix(const std::string& name, const py::handle& rows)
{
    // A numpy.matrix would give rows that are matrices themselves.
    const object list = py::isinstance<py::array>(rows)
                            ? rows.attr("tolist")()
                            : py::reinterpret_borrow<object>(rows);
    if (!py::isinstance<py::sequence>(list))
        refuse(name, rows, "be a list of rows, or an array of two dimensions");
    std::vector<std::vector<T>> matrix;
    for (const py::handle row : list)
        matrix.push_back(to_vector<T>(("a row of " + name).c_str(), row));
    return matrix;
}

analog::noise_type_t to_noise_type(const py::handle& type)
{
    if (py::isinstance<py::str>(type))
        return to_option<analog::noise_type_t>(
            "type",
            type,
            { { "gaussian", analog::GR_GAUSSIAN }, { "uniform", analog::GR_UNIFORM } });
    const int number = to_int("type", type);
    if (number != analog::GR_GAUSSIAN && number != analog::GR_UNIFORM)
        refuse("type", type, "be GR_GAUSSIAN or GR_UNIFORM");
    return static_cast<analog::noise_type_t>(number);
}

template <class Block>
void bind_per_vector(py::module_& module, const std::string& name, const char* help)
{
    bind_block<Block>(module, name, help)
        .def(py::init([](const object& vlen, const std::string& device) {
                 return make<Block>(to_int("vlen", vlen), device);
             }),
             "vlen"_a = 1,
             py::kw_only(),
             "device"_a = "auto");
}

template <class T>
void bind_typed(py::module_& module, const std::string& letters)
{
    bind_per_vector<add_blk<T>>(
        module, "add_" + letters, "The sum of any number of inputs.");
    bind_per_vector<multiply<T>>(
        module, "multiply_" + letters, "The product of any number of inputs.");

    using scale = multiply_const<T>;
    bind_block<scale>(module, "multiply_const_" + letters, "Multiplies each sample by k.")
        .def(py::init([](T k, const object& vlen, const std::string& device) {
                 return make<scale>(k, to_int("vlen", vlen), device);
             }),
             "k"_a,
             "vlen"_a = 1,
             py::kw_only(),
             "device"_a = "auto")
        .def("k", &scale::k)
        .def("set_k", &scale::set_k, "k"_a);

    bind_block<integrate<T>>(
        module, "integrate_" + letters, "Sums each `decim` items into one.")
        .def(py::init(
                 [](const object& decim, const object& vlen, const std::string& device) {
                     return make<integrate<T>>(
                         to_int("decim", decim), to_int("vlen", vlen), device);
                 }),
             "decim"_a,
             "vlen"_a = 1,
             py::kw_only(),
             "device"_a = "auto");

    using pole = single_pole_iir_filter<T>;
    bind_block<pole>(
        module,
        "single_pole_iir_filter_" + letters,
        "y[n] = alpha x[n] + (1 - alpha) y[n - 1], for each element of an item.")
        .def(py::init([](double alpha, const object& vlen, const std::string& device) {
                 return make<pole>(alpha, to_int("vlen", vlen), device);
             }),
             "alpha"_a,
             "vlen"_a = 1,
             py::kw_only(),
             "device"_a = "auto")
        .def("set_taps", &pole::set_taps, "alpha"_a);

    bind_block<transpose<T>>(
        module,
        "transpose_" + letters,
        "Takes `rows` items of `cols` elements, and gives `cols` items of `rows`.")
        .def(py::init(
                 [](const object& rows, const object& cols, const std::string& device) {
                     return make<transpose<T>>(
                         to_int("rows", rows), to_int("cols", cols), device);
                 }),
             "rows"_a,
             "cols"_a,
             py::kw_only(),
             "device"_a = "auto");
}

template <class Block>
void bind_noise(py::module_& module, const char* name)
{
    bind_block<Block>(
        module,
        name,
        "White noise. type is analog.GR_GAUSSIAN or analog.GR_UNIFORM, or "
        "'gaussian' or 'uniform'.\n\nOne seed, 0 included, gives one stream.")
        .def(py::init([](const object& type,
                         float ampl,
                         const object& seed,
                         const std::string& device) {
                 return make<Block>(to_noise_type(type), ampl, to_seed(seed), device);
             }),
             "type"_a,
             "ampl"_a,
             "seed"_a = 0,
             py::kw_only(),
             "device"_a = "auto")
        .def(
            "set_type",
            [](Block& block, const object& type) { block.set_type(to_noise_type(type)); },
            "type"_a)
        .def("type",
             [](const Block& block) {
                 return py::module_::import("gnuradio.analog")
                     .attr("noise_type_t")(static_cast<int>(block.type()));
             })
        .def("set_amplitude", &Block::set_amplitude, "ampl"_a)
        .def("amplitude", &Block::amplitude);
}

void bind_shorts(py::module_& module)
{
    using shorts = interleaved_short_to_complex;
    bind_block<shorts>(
        module,
        "interleaved_short_to_complex",
        "Turns pairs of 16-bit integers into complex samples, divided by scale_factor.")
        .def(py::init(&make<shorts, bool, bool, float, std::string>),
             "vector_input"_a = false,
             "swap"_a = false,
             "scale_factor"_a = 1.0,
             py::kw_only(),
             "device"_a = "auto")
        .def("set_swap", &shorts::set_swap, "swap"_a)
        .def("set_scale_factor", &shorts::set_scale_factor, "new_value"_a);
}

template <class Block>
void bind_regrouping(py::module_& module, const char* name, const char* help)
{
    bind_block<Block>(module, name, help)
        .def(py::init([](const object& itemsize,
                         const object& count,
                         const std::string& device) {
                 return make<Block>(to_int("itemsize", itemsize),
                                    to_int("nitems_per_block", count),
                                    device);
             }),
             "itemsize"_a,
             "nitems_per_block"_a,
             py::kw_only(),
             "device"_a = "auto");
}

void bind_formulas(py::module_& module)
{
    bind_per_vector<complex_to_mag_squared>(
        module, "complex_to_mag_squared", "The power of each complex sample.");
    bind_per_vector<complex_to_mag>(
        module, "complex_to_mag", "The magnitude of each sample.");
    bind_per_vector<complex_to_real>(
        module, "complex_to_real", "The real part of each sample.");
    bind_per_vector<complex_to_arg>(
        module, "complex_to_arg", "The angle of each sample, from -pi to pi.");
    bind_per_vector<float_to_complex>(
        module, "float_to_complex", "Joins a real part and an optional imaginary part.");
    bind_per_vector<multiply_conjugate_cc>(
        module,
        "multiply_conjugate_cc",
        "The first input times the conjugate of the second.");

    bind_block<nlog10_ff>(
        module,
        "nlog10_ff",
        "n log10(x) + k. Zero and less count as the least normal float.")
        .def(
            py::init([](float n, const object& vlen, float k, const std::string& device) {
                return make<nlog10_ff>(n, to_int("vlen", vlen), k, device);
            }),
            "n"_a = 1.0,
            "vlen"_a = 1,
            "k"_a = 0.0,
            py::kw_only(),
            "device"_a = "auto");

    using demodulator = quadrature_demod_cf;
    bind_block<demodulator>(module,
                            "quadrature_demod_cf",
                            "An FM demodulator: y[n] = gain arg(x[n] conj(x[n - 1])).")
        .def(py::init(&make<demodulator, float, std::string>),
             "gain"_a,
             py::kw_only(),
             "device"_a = "auto")
        .def("gain", &demodulator::gain)
        .def("set_gain", &demodulator::set_gain, "gain"_a);
}

void bind_matrix(py::module_& module)
{
    using product = multiply_matrix_cc;
    bind_block<product>(
        module,
        "multiply_matrix_cc",
        "y = A x. A has a row for each output and a column for each input.")
        .def(py::init([](const object& A,
                         block::tag_propagation_policy_t policy,
                         const std::string& device) {
                 return make<product>(to_matrix<gr_complex>("A", A), policy, device);
             }),
             "A"_a,
             "tag_propagation_policy"_a = block::TPP_ALL_TO_ALL,
             py::kw_only(),
             "device"_a = "auto")
        .def_property_readonly("MSG_PORT_NAME_SET_A",
                               [](const product&) { return "set_A"; })
        .def("get_A", &product::get_A)
        .def(
            "set_A",
            [](product& block, const object& A) {
                const auto matrix = to_matrix<gr_complex>("A", A);
                return without_gil([&] { return block.set_A(matrix); });
            },
            "new_A"_a,
            "Returns False if the shape differs.");
}

void bind_fft(py::module_& module)
{
    bind_block<fft_vcc>(
        module, "fft_vcc", "The Fourier transform of each vector, not scaled.")
        .def(py::init([](const object& fft_size,
                         bool forward,
                         const object& window,
                         bool shift,
                         int nthreads,
                         const std::string& device) {
                 return make<fft_vcc>(to_int("fft_size", fft_size),
                                      forward,
                                      to_vector<float>("window", window),
                                      shift,
                                      nthreads,
                                      device);
             }),
             "fft_size"_a,
             "forward"_a,
             "window"_a,
             "shift"_a = false,
             "nthreads"_a = 1,
             py::kw_only(),
             "device"_a = "auto")
        .def(
            "set_window",
            [](fft_vcc& block, const object& window) {
                const auto weights = to_vector<float>("window", window);
                return without_gil([&] { return block.set_window(weights); });
            },
            "window"_a,
            "Returns False if the length is wrong.")
        .def("set_nthreads", &fft_vcc::set_nthreads, "n"_a)
        .def("nthreads", &fft_vcc::nthreads);
}

void bind_filter_2d(py::module_& module)
{
    bind_block<filter_2d>(module,
                          "filter_2d",
                          "scipy.signal.convolve2d(frame, kernel, 'same') on "
                          "frames of floats, one row per item.")
        .def(py::init([](const object& rows,
                         const object& cols,
                         const object& kernel,
                         const std::string& device) {
                 return make<filter_2d>(to_int("rows", rows),
                                        to_int("cols", cols),
                                        to_matrix<float>("kernel", kernel),
                                        device);
             }),
             "rows"_a,
             "cols"_a,
             "kernel"_a,
             py::kw_only(),
             "device"_a = "auto")
        .def("kernel", &filter_2d::kernel)
        .def(
            "set_kernel",
            [](filter_2d& block, const object& kernel) {
                const auto matrix = to_matrix<float>("kernel", kernel);
                without_gil([&] { block.set_kernel(matrix); });
            },
            "kernel"_a);
}

} // namespace

void bind_array_blocks(py::module_& module)
{
    bind_shorts(module);
    bind_formulas(module);
    bind_regrouping<stream_to_vector>(
        module,
        "stream_to_vector",
        "Joins nitems_per_block items of itemsize bytes into one.");
    bind_regrouping<vector_to_stream>(
        module,
        "vector_to_stream",
        "Splits each item into nitems_per_block items of itemsize bytes.");
    bind_typed<float>(module, "ff");
    bind_typed<gr_complex>(module, "cc");
    bind_noise<noise_source_f>(module, "noise_source_f");
    bind_noise<noise_source_c>(module, "noise_source_c");
    bind_matrix(module);
    bind_fft(module);
    bind_filter_2d(module);
}

} // namespace gr::gpudsp::bindings
