// SPDX-License-Identifier: GPL-3.0-or-later

// The array blocks: on the GPU against a copy of the same size, and on the CPU against
// the stock blocks.

#include "arguments.h"
#include "bench.h"
#include "device/backend.h"
#include "fft/cufft_plan.h"
#include "integers.h"
#include <gnuradio/fft/window.h>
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
#include <optional>

namespace gr::gpudsp::bench {
namespace {

using complex = std::complex<float>;

class gpu_bench
{
public:
    explicit gpu_bench(context& run) : d_run(run), d_stream(run.device.make_stream()) {}

    //! The rate counts elements of \p T on one input.
    template <class T, class Block, class... Arguments>
    void time(const std::string& name, const Arguments&... arguments)
    {
        if (d_run.wants("array " + name))
            measure("array " + name,
                    *Block::make(arguments..., d_run.device.name()),
                    sizeof(T));
    }

    template <class T, class Block>
    void time_ports(const std::string& name, int inputs)
    {
        if (!d_run.wants("array " + name))
            return;
        const auto block = Block::make(1, d_run.device.name());
        block->check_topology(inputs, 1);
        measure("array " + name, *block, sizeof(T));
    }

    void time_fft(int size, bool is_windowed)
    {
        const std::string name = fmt::format(
            "array fft_vcc {}{}", size, is_windowed ? ", window and shift" : "");
        if (!d_run.wants(name))
            return;
        const auto window = is_windowed ? fft::window::hann(size) : std::vector<float>();
        measure(name,
                *fft_vcc::make(size, true, window, is_windowed, 1, d_run.device.name()),
                sizeof(complex),
                GPUDSP_BACKEND(d_run.device, 0.0, bare_cufft_rate(size)));
    }

private:
    const workspace& arrays()
    {
        return d_arrays ? *d_arrays : d_arrays.emplace(d_run.device, 1 << 30, false);
    }

    double bare_cufft_rate(int size)
    {
        const int rows = static_cast<int>(arrays().bytes() / sizeof(complex) / size);
        const cufft_plan plan(d_run.device, size, rows);
        return 1.0 * rows * size / seconds_of([&] {
                   plan.transform(reinterpret_cast<iq*>(arrays().in()),
                                  reinterpret_cast<iq*>(arrays().out()),
                                  true,
                                  *d_stream);
                   d_stream->synchronize();
               });
    }

    void measure(const std::string& name,
                 operation& op,
                 std::size_t element_bytes,
                 double cufft_rate = 0)
    {
        const stream_format& format = op.format();
        const std::size_t history =
            format.history; // Only blocks with one input have any.
        const std::size_t items =
            round_down(format.items_in(arrays().bytes()) - history, format.step);
        std::size_t read = 0, written = 0;
        std::vector<void*> in(format.inputs.size()), out(format.outputs.size());
        for (std::size_t i = 0; i < in.size(); read += items * format.inputs[i++])
            in[i] = reinterpret_cast<char*>(arrays().in()) + read +
                    history * format.inputs[i];
        for (std::size_t i = 0; i < out.size();
             written += op.output_size(items) * format.outputs[i++])
            out[i] = reinterpret_cast<char*>(arrays().out()) + written;

        const double seconds = seconds_of([&] {
            op.enqueue({ *d_stream, in.data(), out.data(), items, history });
            d_stream->synchronize();
        });
        const double elements =
            1.0 * (in.empty() ? written : read / in.size()) / element_bytes;
        std::vector<reference> references{
            { "a copy", elements * 2 * arrays().copy_rate() / (read + written) }
        };
        if (cufft_rate > 0)
            references.push_back({ "bare cuFFT", cufft_rate });
        report(d_run, name, elements / seconds, references);
    }

    context& d_run;
    const std::unique_ptr<dev::stream> d_stream;
    std::optional<workspace> d_arrays;
};

template <class T>
std::vector<std::vector<T>> filled(std::size_t rows, std::size_t cols)
{
    return std::vector(rows, std::vector<T>(cols, 0.1F));
}

} // namespace

void arrays_on_gpu(context& run)
{
    if (!run.has_gpu())
        return;
    gpu_bench bench(run);
    bench.time<std::int32_t, interleaved_short_to_complex>(
        "interleaved_short_to_complex", true, false, 32768.0F);
    bench.time<complex, complex_to_mag_squared>("complex_to_mag_squared", 1);
    bench.time<float, multiply_const<float>>("multiply_const_ff", 2.0F, 1);
    bench.time<complex, multiply_const<complex>>("multiply_const_cc", complex(1, 2), 1);
    bench.time_ports<float, add_ff>("add_ff, 2 inputs", 2);
    bench.time_ports<complex, add_cc>("add_cc, 2 inputs", 2);
    bench.time_ports<complex, add_cc>("add_cc, 8 inputs", 8);
    bench.time_ports<float, multiply_ff>("multiply_ff", 2);
    bench.time_ports<complex, multiply_cc>("multiply_cc", 2);
    bench.time<complex, multiply_conjugate_cc>("multiply_conjugate_cc", 1);
    bench.time<complex, complex_to_real>("complex_to_real", 1);
    bench.time<complex, complex_to_mag>("complex_to_mag", 1);
    bench.time<complex, complex_to_arg>("complex_to_arg", 1);
    bench.time_ports<float, float_to_complex>("float_to_complex", 2);
    bench.time<float, nlog10_ff>("nlog10_ff", 10.0F, 1, 0.0F);
    bench.time<complex, quadrature_demod_cf>("quadrature_demod_cf", 1.0F);
    bench.time<complex, stream_to_vector>("stream_to_vector", 8, 1024);
    bench.time<complex, multiply_matrix_cc>(
        "multiply_matrix_cc 4 x 4", filled<complex>(4, 4), block::TPP_ALL_TO_ALL);
    bench.time<complex, multiply_matrix_cc>(
        "multiply_matrix_cc 8 x 16", filled<complex>(8, 16), block::TPP_ALL_TO_ALL);
    for (const auto& [decim, vlen] :
         { std::pair(2, 1), { 10, 1 }, { 64, 1 }, { 128, 1 }, { 1000, 1 }, { 16, 1024 } })
        bench.time<float, integrate_ff>(
            fmt::format("integrate_ff {}, vlen {}", decim, vlen), decim, vlen);
    for (const int decim : { 2, 10, 100 })
        bench.time<complex, integrate_cc>(
            fmt::format("integrate_cc {}", decim), decim, 1);
    bench.time<float, single_pole_iir_filter_ff>("single_pole_iir_filter_ff", 1e-3, 1);
    bench.time<complex, single_pole_iir_filter_cc>("single_pole_iir_filter_cc", 1e-3, 1);
    bench.time<float, single_pole_iir_filter_ff>(
        "single_pole_iir_filter_ff, vlen 1024", 1e-3, 1024);
    bench.time<float, transpose<float>>("transpose_ff", 512, 4096);
    bench.time<complex, transpose<complex>>("transpose_cc", 512, 4096);
    for (const int side : { 3, 5, 15 })
        bench.time<float, filter_2d>(fmt::format("filter_2d {0} x {0}", side),
                                     512,
                                     4096,
                                     filled<float>(side, side));
    bench.time<complex, noise_source_c>("noise_source_c", analog::GR_GAUSSIAN, 1.0F, 1);
    for (const int size : { 256, 1000, 1024, 4096, 16384 })
        for (const bool is_windowed : { false, true })
            bench.time_fft(size, is_windowed);
}

} // namespace gr::gpudsp::bench
