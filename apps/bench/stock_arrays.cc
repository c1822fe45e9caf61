// SPDX-License-Identifier: GPL-3.0-or-later

// The array blocks' CPU back end against the stock blocks, with null sources and sinks.

#include "bench.h"
#include "flowgraph.h"
#include <gnuradio/analog/noise_source.h>
#include <gnuradio/analog/quadrature_demod_cf.h>
#include <gnuradio/blocks/add_blk.h>
#include <gnuradio/blocks/complex_to_arg.h>
#include <gnuradio/blocks/complex_to_mag.h>
#include <gnuradio/blocks/complex_to_mag_squared.h>
#include <gnuradio/blocks/complex_to_real.h>
#include <gnuradio/blocks/float_to_complex.h>
#include <gnuradio/blocks/integrate.h>
#include <gnuradio/blocks/interleaved_short_to_complex.h>
#include <gnuradio/blocks/multiply.h>
#include <gnuradio/blocks/multiply_conjugate_cc.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/multiply_matrix.h>
#include <gnuradio/blocks/nlog10_ff.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/fft/fft_v.h>
#include <gnuradio/fft/window.h>
#include <gnuradio/filter/single_pole_iir_filter_cc.h>
#include <gnuradio/filter/single_pole_iir_filter_ff.h>
#include <gnuradio/gpudsp/add_blk.h>
#include <gnuradio/gpudsp/complex_to_arg.h>
#include <gnuradio/gpudsp/complex_to_mag.h>
#include <gnuradio/gpudsp/complex_to_mag_squared.h>
#include <gnuradio/gpudsp/complex_to_real.h>
#include <gnuradio/gpudsp/fft_vcc.h>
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

namespace gr::gpudsp::bench {
namespace {

// On a busy host a reading varies by 20 %, more than some pairs differ.
constexpr int rounds = 9;
constexpr std::chrono::milliseconds round_time(250);

//! Items per second on the first output.
double rate_of(const block_sptr& block, int inputs)
{
    const auto top = make_top_block("bench");
    for (int port = 0; port < inputs; ++port)
        top->connect(
            blocks::null_source::make(block->input_signature()->sizeof_stream_item(0)),
            0,
            block,
            port);
    const auto outputs = block->output_signature();
    for (int port = 0; port < outputs->min_streams(); ++port)
        top->connect(
            block, port, blocks::null_sink::make(outputs->sizeof_stream_item(0)), 0);
    return output_rate(*top, *block, { block }, round_time);
}

struct comparison {
    std::string name;
    int inputs = 1;
    int samples = 1; //!< On an input, for each output item.
};

//! \p make builds our block and the stock one.
void compare(context& run,
             const comparison& pair,
             const std::function<std::pair<block_sptr, block_sptr>()>& make)
{
    if (!run.wants("cpu " + pair.name))
        return;
    std::vector<double> our_rates, stock_rates;
    for (int round = 0; round < rounds; ++round) {
        const auto [ours, stock] = make();
        our_rates.push_back(pair.samples * rate_of(ours, pair.inputs));
        stock_rates.push_back(pair.samples * rate_of(stock, pair.inputs));
    }
    report(run,
           "cpu " + pair.name,
           median_of(our_rates),
           { { "stock", median_of(stock_rates) } });
}

//! For blocks that take the same arguments.
template <class Ours, class Stock, class... Arguments>
void compare(context& run, const comparison& pair, const Arguments&... arguments)
{
    compare(run, pair, [&] {
        return std::pair(Ours::make(arguments..., "cpu"), Stock::make(arguments...));
    });
}

} // namespace

void arrays_beside_stock(context& run)
{
    compare<interleaved_short_to_complex, blocks::interleaved_short_to_complex>(
        run, { "interleaved_short_to_complex" }, true, false, 32768.0F);
    compare<complex_to_mag_squared, blocks::complex_to_mag_squared>(
        run, { "complex_to_mag_squared" }, 1);
    compare<add_ff, blocks::add_ff>(run, { "add_ff", 2 }, 1);
    compare<add_cc, blocks::add_cc>(run, { "add_cc", 2 }, 1);
    compare<multiply_ff, blocks::multiply_ff>(run, { "multiply_ff", 2 }, 1);
    compare<multiply_cc, blocks::multiply_cc>(run, { "multiply_cc", 2 }, 1);
    compare<multiply_conjugate_cc, blocks::multiply_conjugate_cc>(
        run, { "multiply_conjugate_cc", 2 }, 1);
    compare<complex_to_real, blocks::complex_to_real>(run, { "complex_to_real" }, 1);
    compare<complex_to_mag, blocks::complex_to_mag>(run, { "complex_to_mag" }, 1);
    compare<complex_to_arg, blocks::complex_to_arg>(run, { "complex_to_arg" }, 1);
    compare<float_to_complex, blocks::float_to_complex>(
        run, { "float_to_complex", 2 }, 1);
    compare<nlog10_ff, blocks::nlog10_ff>(run, { "nlog10_ff" }, 10.0F, 1, 0.0F);
    compare<quadrature_demod_cf, analog::quadrature_demod_cf>(
        run, { "quadrature_demod_cf" }, 1.0F);
    compare<multiply_const_ff, blocks::multiply_const_ff>(
        run, { "multiply_const_ff" }, 2.0F, 1);
    compare<multiply_const_cc, blocks::multiply_const_cc>(
        run, { "multiply_const_cc" }, gr_complex(1, 2), 1);
    compare<integrate_ff, blocks::integrate_ff>(run, { "integrate_ff 2", 1, 2 }, 2, 1);
    compare<integrate_cc, blocks::integrate_cc>(
        run, { "integrate_cc 100", 1, 100 }, 100, 1);
    compare<integrate_ff, blocks::integrate_ff>(
        run, { "integrate_ff 16, vlen 1024", 1, 16 * 1024 }, 16, 1024);
    compare<multiply_matrix_cc, blocks::multiply_matrix_cc>(
        run,
        { "multiply_matrix_cc 4 x 4", 4 },
        multiply_matrix_cc::matrix(4, { 1, 2, 3, 4 }),
        block::TPP_ALL_TO_ALL);
    compare<single_pole_iir_filter_ff, filter::single_pole_iir_filter_ff>(
        run, { "single_pole_iir_filter_ff" }, 0.1, 1);
    compare<single_pole_iir_filter_cc, filter::single_pole_iir_filter_cc>(
        run, { "single_pole_iir_filter_cc" }, 0.1, 1);
    compare<noise_source_f, analog::noise_source_f>(
        run, { "noise_source_f, uniform", 0 }, analog::GR_UNIFORM, 1.0F, 1);
    compare<noise_source_c, analog::noise_source_c>(
        run, { "noise_source_c, Gaussian", 0 }, analog::GR_GAUSSIAN, 1.0F, 1);
    for (const int size : { 15, 64, 1000, 1009, 1024, 4096, 8192, 18944, 32768, 1 << 18 })
        compare(run, { "fft_vcc " + std::to_string(size), 1, size }, [size] {
            const std::vector<float> window = fft::window::hann(size);
            return std::pair(fft_vcc::make(size, true, window, true, 1, "cpu"),
                             fft::fft_v<gr_complex, true>::make(size, window, true));
        });
}

} // namespace gr::gpudsp::bench
