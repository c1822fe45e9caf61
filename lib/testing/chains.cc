// SPDX-License-Identifier: GPL-3.0-or-later

#include "testing/chains.h"
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/gpudsp/add_blk.h>
#include <gnuradio/gpudsp/burst_detector.h>
#include <gnuradio/gpudsp/cfar_1d.h>
#include <gnuradio/gpudsp/cfar_2d.h>
#include <gnuradio/gpudsp/channel_bank_ccf.h>
#include <gnuradio/gpudsp/channel_recorder.h>
#include <gnuradio/gpudsp/channelizer_ccf.h>
#include <gnuradio/gpudsp/chirp.h>
#include <gnuradio/gpudsp/clutter_canceller.h>
#include <gnuradio/gpudsp/complex_to_mag_squared.h>
#include <gnuradio/gpudsp/cross_ambiguity.h>
#include <gnuradio/gpudsp/demodulator_bank.h>
#include <gnuradio/gpudsp/fft_vcc.h>
#include <gnuradio/gpudsp/filter_2d.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/gpudsp/freq_xlating_fir_filter.h>
#include <gnuradio/gpudsp/integrate.h>
#include <gnuradio/gpudsp/interleaved_short_to_complex.h>
#include <gnuradio/gpudsp/interp_fir_filter.h>
#include <gnuradio/gpudsp/multiply_const.h>
#include <gnuradio/gpudsp/multiply_matrix_cc.h>
#include <gnuradio/gpudsp/noise_source.h>
#include <gnuradio/gpudsp/pfb_arb_resampler.h>
#include <gnuradio/gpudsp/power_spectrum.h>
#include <gnuradio/gpudsp/pulse_framer.h>
#include <gnuradio/gpudsp/quadrature_demod_cf.h>
#include <gnuradio/gpudsp/radar_scene.h>
#include <gnuradio/gpudsp/range_doppler.h>
#include <gnuradio/gpudsp/rational_resampler.h>
#include <gnuradio/gpudsp/receiver_bank.h>
#include <gnuradio/gpudsp/single_pole_iir_filter.h>
#include <gnuradio/gpudsp/target_extractor.h>
#include <gnuradio/gpudsp/transpose.h>
#include <gnuradio/gpudsp/trend_check.h>
#include <gnuradio/gpudsp/vector_to_stream.h>
#include <unistd.h>
#include <cstring>
#include <filesystem>
#include <random>

namespace gr::gpudsp::testing {
namespace {

using block_list = std::vector<block_sptr>;

constexpr int length = 8192, rows = 16, cols = 64;
constexpr double rate = 4e4; // Small buffers, so that a run takes several calls.

std::uint32_t bits_of(float value)
{
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

template <class Member, class Owner>
Owner* as_owner_of(Member Owner::*, block& any)
{
    return dynamic_cast<Owner*>(&any);
}

block_sptr shorts(bool is_endless)
{
    std::mt19937 random(1);
    std::vector<short> values(2 * length);
    std::generate(
        values.begin(), values.end(), [&] { return static_cast<short>(random()); });
    return blocks::vector_source_s::make(values, is_endless, 2);
}

block_sptr widen(const std::string& device)
{
    return interleaved_short_to_complex::make(true, false, 32768, device);
}

block_list filters(const std::string& device, bool is_endless)
{
    return { shorts(is_endless),
             widen(device),
             fir_filter_ccf::make(1, std::vector<float>(300, 0.1F), device),
             rational_resampler_ccf::make(3, 2, {}, 0, device),
             channel_bank_ccf::make(
                 4, std::vector<float>(40, 0.1F), { -0.1, 0.2 }, 1, true, device) };
}

block_list banks(const std::string& device, bool is_endless)
{
    // The receivers come first: they would pad a stream that a fault cuts short with
    // zeros.
    return { blocks::vector_source_c::make(chirp(length, rate, rate), is_endless),
             receiver_bank::make(rate, rate / 2, { -3000, 500 }, { rate / 4 }, device),
             vector_to_stream::make(sizeof(gr_complex), 2, device),
             channelizer_ccf::make(
                 4, std::vector<float>(30, 0.1F), 1, 100, true, device) };
}

block_list calls(const std::string& device, bool is_endless)
{
    static const struct scratch {
        std::filesystem::path path = std::filesystem::temp_directory_path() /
                                     ("gpudsp_calls_" + std::to_string(getpid()));
        ~scratch() { std::filesystem::remove_all(path); }
    } folder;
    // As the receivers, the demodulators come first.
    return { blocks::vector_source_c::make(chirp(length, rate, rate), is_endless),
             demodulator_bank::make({ 1, rate, rate / 2, { modulation::nfm }, {} },
                                    device),
             channel_recorder::make(folder.path, 1, rate / 2, {}, {}, device) };
}

block_list audio(const std::string& device, bool is_endless)
{
    return { shorts(is_endless),
             widen(device),
             quadrature_demod_cf::make(1, device),
             pfb_arb_resampler_fff::make(0.7F, std::vector<float>(40, 0.1F), 4, device) };
}

block_list arrays(const std::string& device, bool is_endless)
{
    return { shorts(is_endless),
             widen(device), // Frames are one row, or a fault would cut one short.
             multiply_matrix_cc::make({ { 2 } }, block::TPP_ALL_TO_ALL, device),
             add_cc::make(1, device),
             transpose_cc::make(cols, 1, device),
             fft_vcc::make(cols, true, {}, true, 1, device),
             complex_to_mag_squared::make(cols, device),
             filter_2d::make(1, cols, { { 1, 2 }, { 3, 4 } }, device),
             single_pole_iir_filter_ff::make(0.1, cols, device),
             multiply_const_ff::make(2, cols, device),
             integrate_ff::make(5, cols, device) };
}

block_list radar(const std::string& device, bool is_endless)
{
    const scene_settings scene{
        radar_waveform::pulse,  16,   rate / 2, rate, 1e9,
        { { 1e5, 9, 5 } },      cols, 1,        1,    { { 3000, 9 } },
        is_endless ? 0 : length
    };
    range_doppler_settings map{ cols, rows, rate, 1e9 };
    map.mti = mti_filter::mean;
    const cfar_span span{ 3, 2, cfar_edge::shrink };
    return { radar_scene::make(scene, device),
             pulse_framer::make(cols, rows, rate, 0, 0, device),
             range_doppler_pulse::make(map, chirp(16, rate / 2, rate), device),
             cfar_2d::make({ rows, cols, span, span, cfar_window::box, {} }, device) };
}

block_list sweeps(const std::string& device, bool is_endless)
{
    const std::vector<float> taps(40, 0.1F);
    return { noise_source_c::make(analog::GR_UNIFORM, 1, 1, device),
             blocks::head::make(sizeof(gr_complex), is_endless ? UINT64_MAX : length),
             freq_xlating_fir_filter_ccf::make(2, taps, 0.01, 1, device),
             interp_fir_filter_ccf::make(2, taps, device),
             pulse_framer::make(cols, rows, rate, 0, 0, device),
             range_doppler_fmcw::make({ cols, rows, rate, 1e9 }, 1e9, device) };
}

block_list passive(const std::string& device, bool is_endless)
{
    return { shorts(is_endless),
             widen(device),
             clutter_canceller::make(rows * cols, 3, 20, true, device),
             cross_ambiguity::make({ cols, rows, -2, 29, rate, 1e9 }, device) };
}

block_list monitor(const std::string& device, bool is_endless)
{
    return { shorts(is_endless),
             widen(device),
             power_spectrum::make(cols, 2, fft::window::WIN_HANN, rate, 0, device),
             burst_detector::make({ cols, 8 }, device) };
}

block_list peaks(const std::string& device, bool is_endless)
{
    return { shorts(is_endless),
             widen(device),
             complex_to_mag_squared::make(1, device),
             cfar_1d::make(8, 1, { cfar_method::os, 0.2 }, device),
             transpose_ff::make(cols, 1, device),
             trend_check_ff::make(cols, 2, device) };
}

block_list blocks_of(const std::string& name, const std::string& device, bool is_endless)
{
    const std::map<std::string, block_list (*)(const std::string&, bool)> makers{
        { "filters", filters }, { "arrays", arrays },   { "radar", radar },
        { "sweeps", sweeps },   { "monitor", monitor }, { "peaks", peaks },
        { "audio", audio },     { "banks", banks },     { "calls", calls },
        { "passive", passive }
    };
    return makers.at(name)(device, is_endless);
}

} // namespace

const std::vector<std::string>& chain::names()
{
    static const std::vector<std::string> all{ "filters", "arrays", "radar", "sweeps",
                                               "monitor", "peaks",  "audio", "banks",
                                               "calls",   "passive" };
    return all;
}

chain::chain(const std::string& name, const std::string& device, bool is_endless)
    : d_blocks(blocks_of(name, device, is_endless))
{
    block_sptr last;
    for (const block_sptr& block : d_blocks) {
        if (auto* ours = dynamic_cast<device_block*>(block.get())) {
            const auto inputs = block->input_signature();
            const int size =
                inputs->max_streams() == 0 ? 0 : inputs->sizeof_stream_item(0);
            ours->set_expected_rate(size < cols * 4 ? rate : rate / cols);
        }
        if (block->has_msg_port(pmt::intern("detections")))
            d_top->msg_connect(
                block, "detections", target_extractor::make(), "detections");
        for (int port = 0; port < block->input_signature()->min_streams(); ++port)
            d_top->connect(last,
                           std::min(port, last->output_signature()->max_streams() - 1),
                           block,
                           port);
        if (block->output_signature()->max_streams() > 0)
            last = block;
    }

    const int item_bytes = last->output_signature()->sizeof_stream_item(0);
    d_sink = blocks::vector_sink_f::make(item_bytes / sizeof(float));
    d_top->connect(last,
                   0,
                   is_endless ? block_sptr(blocks::null_sink::make(item_bytes)) : d_sink,
                   0);
}

std::vector<std::function<void()>> chain::changes() const
{
    std::vector<std::function<void()>> all;
    const auto add = [&](auto setter, const auto&... values) {
        for (const block_sptr& block : d_blocks)
            if (auto* target = as_owner_of(setter, *block))
                all.emplace_back([=] { (target->*setter)(values...); });
    };
    const auto taps = [](int count) { return std::vector<float>(count, 0.3F); };
    add(&fir_filter_ccf::set_taps, taps(700));
    add(&rational_resampler_ccf::set_taps, taps(50));
    add(&pfb_arb_resampler_fff::set_taps, taps(50));
    add(&interp_fir_filter_ccf::set_taps, taps(50));
    add(&freq_xlating_fir_filter_ccf::set_taps, taps(50));
    add(&freq_xlating_fir_filter_ccf::set_center_freq, 0.02);
    add(&channel_bank_ccf::set_taps, taps(50));
    add(&channel_bank_ccf::set_center_freq, 1, 0.01);
    add(&channelizer_ccf::set_taps, taps(50));
    add(&channelizer_ccf::set_channel_map, std::vector{ 2, 0 });
    add(&receiver_bank::set_channel, 1, 700.0, 0.0);
    add(&multiply_matrix_cc::set_A, multiply_matrix_cc::matrix{ { 3 } });
    add(&fft_vcc::set_window, taps(cols));
    add(&filter_2d::set_kernel, filter_2d::matrix{ { 5, 6, 7 } });
    add(&single_pole_iir_filter_ff::set_taps, 0.2);
    add(&radar_scene::set_targets, std::vector<scene_target>{ { 5e4, -9, 7 } });
    add(&cfar_block::set_pfa, 0.1);
    return all;
}

bool chain::begins_as(const chain& other) const
{
    const std::vector<float> ours = samples(), theirs = other.samples();
    float largest = 0;
    for (const float value : theirs)
        largest = std::max(largest, std::abs(value));
    // trend_check's integers read as tiny or NaN floats, so compare the bits.
    const auto agree = [largest](float a, float b) {
        return std::isnormal(b) ? std::abs(a - b) <= 1e-5F * largest
                                : bits_of(a) == bits_of(b);
    };
    return ours.size() <= theirs.size() &&
           std::equal(ours.begin(), ours.end(), theirs.begin(), agree);
}

std::string chain::errors() const
{
    std::string all;
    for (const block_sptr& block : d_blocks)
        if (const auto* ours = dynamic_cast<device_block*>(block.get()))
            all += ours->error();
    return all;
}

} // namespace gr::gpudsp::testing
