// SPDX-License-Identifier: GPL-3.0-or-later

#include "window_filter.h"
#include <gnuradio/gpudsp/kernel/fir.h>
#include <gnuradio/gpudsp/kernel/memory.h>
#include <boost/math/constants/constants.hpp>
#include <volk/volk.h>
#include <mutex>

namespace gr::gpudsp::apps {
namespace {

constexpr std::size_t turn_table_size = 4096;

template <class In, class Out, class Tap>
channel_filter
typed_filter(const std::vector<Tap>& taps, int decimation, const std::string& device)
{
    const auto fir =
        std::make_shared<kernel::fir<In, Out, Tap>>(taps, decimation, device);
    const auto turn = std::make_shared<std::mutex>();
    const auto run = [fir, turn](const float* in, std::size_t count, float* out) {
        const std::lock_guard lock(*turn);
        fir->reset();
        fir->push(reinterpret_cast<const In*>(in), count, reinterpret_cast<Out*>(out));
    };
    return { fir->device(), run };
}

//! The oscillator at a sample. Long double keeps its phase through 2^40 of them.
gr_complex turn_at(std::int64_t position, double shift)
{
    const long double cycles = static_cast<long double>(position) * shift;
    const auto part = static_cast<double>(cycles - std::floor(cycles));
    return gr_complex(std::polar(1.0, -boost::math::double_constants::two_pi * part));
}

template <class Sample>
void copy_spaced(const float* from,
                 std::size_t from_step,
                 float* to,
                 std::size_t to_step,
                 std::size_t count)
{
    for (std::size_t i = 0; i < count; ++i)
        *reinterpret_cast<Sample*>(to + i * to_step) =
            *reinterpret_cast<const Sample*>(from + i * from_step);
}

} // namespace

channel_filter channel_filter::make(const fir_job& job, const std::string& device)
{
    const std::vector<gr_complex>& taps = job.filter.taps;
    if (job.filters_complex()) // The kernel sees for itself whether its taps are real.
        return typed_filter<gr_complex, gr_complex>(taps, job.decimation, device);
    if (job.filter.is_complex)
        return typed_filter<float, gr_complex>(taps, job.decimation, device);

    std::vector<float> real(taps.size());
    volk_32fc_deinterleave_real_32f(real.data(), taps.data(), taps.size());
    return typed_filter<float, float>(real, job.decimation, device);
}

window_filter::window_filter(const fir_job& job, channel_filter filter)
    : d_filter(std::move(filter)),
      d_in(job.input),
      d_out(job.output()),
      d_skipped(job.overlap() / job.decimation),
      d_shift(job.shift)
{
    const auto floats = [](std::size_t count, const std::string& device) {
        return std::static_pointer_cast<float>(
            kernel::allocate(count * sizeof(float), device));
    };
    const std::size_t frames = job.window_frames();
    const std::size_t outputs = divide_up(frames, job.decimation);
    const bool is_direct = d_in.channels == 1 && d_shift == 0;
    const std::string device = d_filter.device;

    // Only what the device reads and writes is pinned.
    d_input = floats(frames * d_in.frame_floats(), is_direct ? device : "cpu");
    if (!is_direct)
        d_channel = floats(frames * (job.filters_complex() ? 2 : 1), device);
    d_result = floats(outputs * (d_out.is_complex ? 2 : 1), device);
    if (d_in.channels > 1)
        d_output.resize(outputs * d_out.frame_floats());
    for (std::size_t i = 0; d_shift != 0 && i < turn_table_size; ++i)
        d_turns.push_back(turn_at(static_cast<std::int64_t>(i), d_shift));
}

// Each segment starts from its exact phase, so that no error accumulates.
void window_filter::shift(std::int64_t first, std::size_t count)
{
    auto* samples = reinterpret_cast<gr_complex*>(d_channel.get());
    for (std::size_t done = 0; done < count; done += turn_table_size) {
        const std::size_t part = std::min(turn_table_size, count - done);
        const gr_complex turn = turn_at(first + static_cast<std::int64_t>(done), d_shift);
        gr_complex* segment = samples + done;
        volk_32fc_x2_multiply_32fc(segment, segment, d_turns.data(), part);
        for (gr_complex* x = segment; x < segment + part; ++x)
            *x = { x->real() * turn.real() - x->imag() * turn.imag(),
                   x->real() * turn.imag() + x->imag() * turn.real() };
    }
}

const float* window_filter::channel_of(const window& cut, std::size_t channel)
{
    if (!d_channel)
        return input();
    const std::size_t step = d_in.frame_floats();
    float* to = d_channel.get();
    const std::size_t parts = d_in.is_complex ? 2 : 1, to_step = d_shift != 0 ? 2 : parts;
    if (to_step > parts) // Real samples become complex ones.
        std::fill_n(to, 2 * cut.frames, 0);
    const auto copy = d_in.is_complex ? copy_spaced<gr_complex> : copy_spaced<float>;
    copy(input() + channel * parts, step, to, to_step, cut.frames);
    if (d_shift != 0)
        shift(cut.first, cut.frames);
    return to;
}

const float* window_filter::run(const window& cut)
{
    const std::size_t parts = d_out.is_complex ? 2 : 1;
    const float* kept = d_result.get() + d_skipped * parts;
    for (int channel = 0; channel < d_in.channels; ++channel) {
        d_filter.run(channel_of(cut, channel), cut.frames, d_result.get());
        if (d_in.channels == 1)
            return kept;
        const auto copy = d_out.is_complex ? copy_spaced<gr_complex> : copy_spaced<float>;
        copy(kept, parts, &d_output[channel * parts], d_out.frame_floats(), cut.outputs);
    }
    return d_output.data();
}

} // namespace gr::gpudsp::apps
