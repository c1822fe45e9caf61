// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/channel_bank_ccf.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/gpudsp/freq_xlating_fir_filter.h>
#include <gnuradio/gpudsp/interp_fir_filter.h>
#include <gnuradio/gpudsp/pfb_arb_resampler.h>
#include <gnuradio/gpudsp/rational_resampler.h>
#include <pybind11/complex.h>
#include <pybind11/stl.h>

namespace gr::gpudsp::bindings {
namespace {

using namespace py::literals;

template <class Block>
auto taps_for(const py::object& taps)
{
    using value = typename decltype(std::declval<Block>().taps())::value_type;
    // A polyphase block returns its taps arm by arm, but takes them in one list.
    using tap =
        std::conditional_t<std::is_same_v<value, std::vector<float>>, float, value>;
    return to_vector<tap>("taps", taps);
}

//! The class, with what every filter has.
template <class Block>
auto filter_class(py::module_& module, const char* name, const char* doc)
{
    auto type = bind_block<Block>(module, name, doc);
    return type.def("taps", &Block::taps, releases_gil())
        .def(
            "set_taps",
            [](Block& block, const py::object& taps) {
                without_gil(
                    [&block, values = taps_for<Block>(taps)] { block.set_taps(values); });
            },
            "taps"_a,
            "Takes any length while running; no sample is dropped, repeated or shifted.");
}

template <class Block>
void bind_fir(py::module_& module, const char* name)
{
    filter_class<Block>(
        module,
        name,
        "A decimating FIR filter: y[n] = sum h[k] x[n decimation - k].\n\nReplaces the "
        "stock fir_filter and fft_filter blocks.")
        .def(py::init([](const py::object& decimation,
                         const py::object& taps,
                         const std::string& device) {
                 return make<Block>(
                     to_int("decimation", decimation), taps_for<Block>(taps), device);
             }),
             "decimation"_a,
             "taps"_a,
             py::kw_only(),
             "device"_a = "auto");
}

template <class Block>
void bind_translating(py::module_& module, const char* name)
{
    filter_class<Block>(
        module,
        name,
        "Shifts center_freq (Hz) down to zero, filters and decimates, in one pass.")
        .def(py::init([](const py::object& decimation,
                         const py::object& taps,
                         double center_freq,
                         double sampling_freq,
                         const std::string& device) {
                 return make<Block>(to_int("decimation", decimation),
                                    taps_for<Block>(taps),
                                    center_freq,
                                    sampling_freq,
                                    device);
             }),
             "decimation"_a,
             "taps"_a,
             "center_freq"_a,
             "sampling_freq"_a,
             py::kw_only(),
             "device"_a = "auto")
        .def("center_freq", &Block::center_freq, releases_gil())
        .def("set_center_freq", &Block::set_center_freq, "center_freq"_a, releases_gil());
}

template <class Block>
void bind_interpolator(py::module_& module, const char* name)
{
    filter_class<Block>(module, name, "An interpolating FIR filter.")
        .def(py::init([](const py::object& interpolation,
                         const py::object& taps,
                         const std::string& device) {
                 return make<Block>(to_int("interpolation", interpolation),
                                    taps_for<Block>(taps),
                                    device);
             }),
             "interpolation"_a,
             "taps"_a,
             py::kw_only(),
             "device"_a = "auto");
}

template <class Block>
void bind_arbitrary(py::module_& module, const char* name)
{
    filter_class<Block>(module,
                        name,
                        "Changes the rate by any factor, from 1e-5 to 1000.\n\nThe taps "
                        "are at filter_size times the input's rate.")
        .def(py::init([](float rate,
                         const py::object& taps,
                         const py::object& filter_size,
                         const std::string& device) {
                 return make<Block>(rate,
                                    taps_for<Block>(taps),
                                    to_int("filter_size", filter_size),
                                    device);
             }),
             "rate"_a,
             "taps"_a,
             "filter_size"_a = 32,
             py::kw_only(),
             "device"_a = "auto")
        .def("print_taps", &Block::print_taps)
        .def("taps_per_filter", &Block::taps_per_filter)
        .def("set_rate", &Block::set_rate, "rate"_a)
        .def("set_phase", &Block::set_phase, "ph"_a)
        .def("phase", &Block::phase)
        .def("interpolation_rate", &Block::interpolation_rate)
        .def("decimation_rate", &Block::decimation_rate)
        .def("fractional_rate", &Block::fractional_rate)
        .def("group_delay", &Block::group_delay)
        .def("phase_offset", &Block::phase_offset, "freq"_a, "fs"_a);
}

template <class Block>
void bind_resampler(py::module_& module, const char* name)
{
    filter_class<Block>(
        module,
        name,
        "Changes the rate by interpolation / decimation.\n\nWithout taps it designs the "
        "stock block's low-pass filter.")
        .def(py::init([](const py::object& interpolation,
                         const py::object& decimation,
                         const py::object& taps,
                         float fractional_bw,
                         const std::string& device) {
                 return make<Block>(to_int("interpolation", interpolation),
                                    to_int("decimation", decimation),
                                    taps_for<Block>(taps),
                                    fractional_bw,
                                    device);
             }),
             "interpolation"_a,
             "decimation"_a,
             "taps"_a = py::list(),
             "fractional_bw"_a = 0.0,
             py::kw_only(),
             "device"_a = "auto");
}

void bind_channel_bank(py::module_& module)
{
    using bank = channel_bank_ccf;
    filter_class<bank>(
        module,
        "channel_bank_ccf",
        "A freq_xlating_fir_filter_ccf for each of center_freqs, from one "
        "upload.\n\nEach channel has a port, or with vector_output they share one.")
        .def(py::init([](const py::object& decimation,
                         const py::object& taps,
                         const py::object& center_freqs,
                         double sampling_freq,
                         bool vector_output,
                         const std::string& device) {
                 return make<bank>(to_int("decimation", decimation),
                                   taps_for<bank>(taps),
                                   to_vector<double>("center_freqs", center_freqs),
                                   sampling_freq,
                                   vector_output,
                                   device);
             }),
             "decimation"_a,
             "taps"_a,
             "center_freqs"_a,
             "sampling_freq"_a,
             "vector_output"_a = false,
             py::kw_only(),
             "device"_a = "auto")
        .def(
            "center_freq",
            [](const bank& block, const py::object& index) {
                const int channel = to_int("index", index);
                return without_gil([&] { return block.center_freq(channel); });
            },
            "index"_a)
        .def(
            "set_center_freq",
            [](bank& block, const py::object& index, double hz) {
                const int channel = to_int("index", index);
                without_gil([&] { block.set_center_freq(channel, hz); });
            },
            "index"_a,
            "hz"_a)
        .def("center_freqs", &bank::center_freqs, releases_gil())
        .def(
            "set_center_freqs",
            [](bank& block, const py::object& center_freqs) {
                without_gil(
                    [&block, values = to_vector<double>("center_freqs", center_freqs)] {
                        block.set_center_freqs(values);
                    });
            },
            "center_freqs"_a);
}

} // namespace

void bind_filters(py::module_& module)
{
    bind_fir<fir_filter_ccc>(module, "fir_filter_ccc");
    bind_fir<fir_filter_ccf>(module, "fir_filter_ccf");
    bind_fir<fir_filter_fcc>(module, "fir_filter_fcc");
    bind_fir<fir_filter_fff>(module, "fir_filter_fff");
    bind_fir<fir_filter_fsf>(module, "fir_filter_fsf");
    bind_fir<fir_filter_scc>(module, "fir_filter_scc");
    bind_translating<freq_xlating_fir_filter_ccc>(module, "freq_xlating_fir_filter_ccc");
    bind_translating<freq_xlating_fir_filter_ccf>(module, "freq_xlating_fir_filter_ccf");
    bind_translating<freq_xlating_fir_filter_fcc>(module, "freq_xlating_fir_filter_fcc");
    bind_translating<freq_xlating_fir_filter_fcf>(module, "freq_xlating_fir_filter_fcf");
    bind_translating<freq_xlating_fir_filter_scc>(module, "freq_xlating_fir_filter_scc");
    bind_translating<freq_xlating_fir_filter_scf>(module, "freq_xlating_fir_filter_scf");
    bind_interpolator<interp_fir_filter_ccc>(module, "interp_fir_filter_ccc");
    bind_interpolator<interp_fir_filter_ccf>(module, "interp_fir_filter_ccf");
    bind_interpolator<interp_fir_filter_fff>(module, "interp_fir_filter_fff");
    bind_arbitrary<pfb_arb_resampler_ccf>(module, "pfb_arb_resampler_ccf");
    bind_arbitrary<pfb_arb_resampler_fff>(module, "pfb_arb_resampler_fff");
    bind_resampler<rational_resampler_ccc>(module, "rational_resampler_ccc");
    bind_resampler<rational_resampler_ccf>(module, "rational_resampler_ccf");
    bind_resampler<rational_resampler_fff>(module, "rational_resampler_fff");
    bind_channel_bank(module);
}

} // namespace gr::gpudsp::bindings
