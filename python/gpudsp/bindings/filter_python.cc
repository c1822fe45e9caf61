// SPDX-License-Identifier: GPL-3.0-or-later

#include "bindings.h"
#include <gnuradio/gpudsp/channel_bank_ccf.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/gpudsp/freq_xlating_fir_filter.h>
#include <gnuradio/gpudsp/interp_fir_filter.h>
#include <gnuradio/gpudsp/pfb_arb_resampler.h>
#include <gnuradio/gpudsp/rational_resampler.h>

namespace gr::gpudsp::bindings {
namespace {

//! The class, with what every filter has.
template <class Block>
auto filter_class(py::module_& module, const char* name, const char* help)
{
    auto type = bind_block<Block>(module, name, help);
    type.method(
            "set_taps",
            &Block::set_taps,
            "taps"_a,
            "Takes any length while running; no sample is dropped, repeated or shifted.")
        .def("taps", &Block::taps, releases_gil());
    return type;
}

template <class Block>
void bind_fir(py::module_& module, const char* name)
{
    filter_class<Block>(
        module,
        name,
        "A decimating FIR filter: y[n] = sum h[k] x[n decimation - k].\n\nReplaces the "
        "stock fir_filter and fft_filter blocks.")
        .init("decimation"_a, "taps"_a);
}

template <class Block>
void bind_translating(py::module_& module, const char* name)
{
    filter_class<Block>(
        module,
        name,
        "Shifts center_freq (Hz) down to zero, filters and decimates, in one pass.")
        .init("decimation"_a, "taps"_a, "center_freq"_a, "sampling_freq"_a)
        .method("set_center_freq", &Block::set_center_freq, "center_freq"_a)
        .def("center_freq", &Block::center_freq, releases_gil());
}

template <class Block>
void bind_interpolator(py::module_& module, const char* name)
{
    filter_class<Block>(module, name, "An interpolating FIR filter.")
        .init("interpolation"_a, "taps"_a);
}

template <class Block>
void bind_arbitrary(py::module_& module, const char* name)
{
    filter_class<Block>(module,
                        name,
                        "Changes the rate by any factor, from 1e-5 to 1000.\n\nThe taps "
                        "are at filter_size times the input's rate.")
        .init("rate"_a, "taps"_a, "filter_size"_a = 32)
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
        .init("interpolation"_a,
              "decimation"_a,
              "taps"_a = py::list(),
              "fractional_bw"_a = 0.0);
}

void bind_channel_bank(py::module_& module)
{
    using bank = channel_bank_ccf;
    filter_class<bank>(
        module,
        "channel_bank_ccf",
        "A freq_xlating_fir_filter_ccf for each of center_freqs, from one "
        "upload.\n\nEach channel has a port, or with vector_output they share one.")
        .init("decimation"_a,
              "taps"_a,
              "center_freqs"_a,
              "sampling_freq"_a,
              "vector_output"_a = false)
        .method("set_center_freq", &bank::set_center_freq, "index"_a, "hz"_a)
        .method("set_center_freqs", &bank::set_center_freqs, "center_freqs"_a)
        .method_as<double(bank&, int)>("center_freq", &bank::center_freq, "index"_a)
        .def("center_freqs", &bank::center_freqs, releases_gil());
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
