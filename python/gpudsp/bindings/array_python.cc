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

namespace gr::gpudsp::bindings {

template <class T>
static void from_python(const argument& given, std::vector<std::vector<T>>& matrix)
{
    // A numpy.matrix would give rows that are matrices themselves.
    const py::object rows = py::isinstance<py::array>(given.value)
                                ? given.value.attr("tolist")()
                                : py::reinterpret_borrow<py::object>(given.value);
    if (!py::isinstance<py::sequence>(rows))
        given.refuse("be a list of rows, or an array of two dimensions");
    for (const py::handle row : rows)
        from_python({ "a row of " + given.name, row }, matrix.emplace_back());
}

static void from_python(const argument& given, analog::noise_type_t& type)
{
    const int number = py::isinstance<py::str>(given.value)
                           ? analog::GR_UNIFORM + given.one_of({ "uniform", "gaussian" })
                           : given.as<int>();
    if (number != analog::GR_GAUSSIAN && number != analog::GR_UNIFORM)
        given.refuse("be GR_GAUSSIAN or GR_UNIFORM");
    type = static_cast<analog::noise_type_t>(number);
}

template <class T>
static void bind_typed(py::module_& module, const std::string& letters)
{
    bind_block<add_blk<T>>(module, "add_" + letters, "The sum of any number of inputs.")
        .init("vlen"_a = 1);
    bind_block<multiply<T>>(
        module, "multiply_" + letters, "The product of any number of inputs.")
        .init("vlen"_a = 1);

    using scale = multiply_const<T>;
    bind_block<scale>(module, "multiply_const_" + letters, "Multiplies each sample by k.")
        .init("k"_a, "vlen"_a = 1)
        .def("k", &scale::k)
        .def("set_k", &scale::set_k, "k"_a);

    bind_block<integrate<T>>(
        module, "integrate_" + letters, "Sums each `decim` items into one.")
        .init("decim"_a, "vlen"_a = 1);

    using pole = single_pole_iir_filter<T>;
    bind_block<pole>(
        module,
        "single_pole_iir_filter_" + letters,
        "y[n] = alpha x[n] + (1 - alpha) y[n - 1], for each element of an item.")
        .init("alpha"_a, "vlen"_a = 1)
        .def("set_taps", &pole::set_taps, "alpha"_a);

    bind_block<transpose<T>>(
        module,
        "transpose_" + letters,
        "Takes `rows` items of `cols` elements, and gives `cols` items of `rows`.")
        .init("rows"_a, "cols"_a);

    using noise = noise_source<T>;
    bind_block<noise>(
        module,
        "noise_source_" + letters.substr(1),
        "White noise. type is analog.GR_GAUSSIAN or analog.GR_UNIFORM, or "
        "'gaussian' or 'uniform'.\n\nOne seed, 0 included, gives one stream.")
        .init("type"_a, "ampl"_a, "seed"_a = 0)
        .method("set_type", &noise::set_type, "type"_a)
        .def("type",
             [](const noise& block) {
                 return py::module_::import("gnuradio.analog")
                     .attr("noise_type_t")(static_cast<int>(block.type()));
             })
        .def("set_amplitude", &noise::set_amplitude, "ampl"_a)
        .def("amplitude", &noise::amplitude);
}

template <class Block>
static void bind_per_vector(py::module_& module, const char* name, const char* help)
{
    bind_block<Block>(module, name, help).init("vlen"_a = 1);
}

void bind_array_blocks(py::module_& module)
{
    bind_typed<float>(module, "ff");
    bind_typed<gr_complex>(module, "cc");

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
        .init("n"_a = 1.0, "vlen"_a = 1, "k"_a = 0.0);

    using shorts = interleaved_short_to_complex;
    bind_block<shorts>(
        module,
        "interleaved_short_to_complex",
        "Turns pairs of 16-bit integers into complex samples, divided by scale_factor.")
        .init("vector_input"_a = false, "swap"_a = false, "scale_factor"_a = 1.0)
        .def("set_swap", &shorts::set_swap, "swap"_a)
        .def("set_scale_factor", &shorts::set_scale_factor, "new_value"_a);

    using demodulator = quadrature_demod_cf;
    bind_block<demodulator>(module,
                            "quadrature_demod_cf",
                            "An FM demodulator: y[n] = gain arg(x[n] conj(x[n - 1])).")
        .init("gain"_a)
        .def("gain", &demodulator::gain)
        .def("set_gain", &demodulator::set_gain, "gain"_a);

    bind_block<stream_to_vector>(
        module,
        "stream_to_vector",
        "Joins nitems_per_block items of itemsize bytes into one.")
        .init("itemsize"_a, "nitems_per_block"_a);
    bind_block<vector_to_stream>(
        module,
        "vector_to_stream",
        "Splits each item into nitems_per_block items of itemsize bytes.")
        .init("itemsize"_a, "nitems_per_block"_a);

    using product = multiply_matrix_cc;
    bind_block<product>(
        module,
        "multiply_matrix_cc",
        "y = A x. A has a row for each output and a column for each input.")
        .init("A"_a, "tag_propagation_policy"_a = block::TPP_ALL_TO_ALL)
        .method(
            "set_A", &product::set_A, "new_A"_a, "Returns False if the shape differs.")
        .def("get_A", &product::get_A)
        .def_property_readonly("MSG_PORT_NAME_SET_A",
                               [](const product&) { return "set_A"; });

    bind_block<fft_vcc>(
        module, "fft_vcc", "The Fourier transform of each vector, not scaled.")
        .init("fft_size"_a, "forward"_a, "window"_a, "shift"_a = false, "nthreads"_a = 1)
        .method("set_window",
                &fft_vcc::set_window,
                "window"_a,
                "Returns False if the length is wrong.")
        .def("set_nthreads", &fft_vcc::set_nthreads, "n"_a)
        .def("nthreads", &fft_vcc::nthreads);

    bind_block<filter_2d>(module,
                          "filter_2d",
                          "scipy.signal.convolve2d(frame, kernel, 'same') on "
                          "frames of floats, one row per item.")
        .init("rows"_a, "cols"_a, "kernel"_a)
        .method("set_kernel", &filter_2d::set_kernel, "kernel"_a)
        .def("kernel", &filter_2d::kernel);
}

} // namespace gr::gpudsp::bindings
