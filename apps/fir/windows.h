// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "fir_job.h"
#include <gnuradio/gpudsp/kernel/fir.h>
#include <gnuradio/gpudsp/kernel/memory.h>
#include <gnuradio/math.h>
#include <volk/volk.h>
#include <mutex>

namespace gr::gpudsp::apps {

//! A segment of the input, with all samples that its outputs depend on.
struct window {
    std::int64_t first = 0; //!< The position of its first frame; negative at the start.
    std::size_t frames = 0; //!< The job's overlap included.
    std::size_t outputs = 0;
};

/*!
 * Cuts a recording into overlapping windows, with zeros before and after it.
 *
 * Windows can be filtered in any order and by any thread, and one filter serves all
 * channels, however many there are.
 */
class window_reader
{
public:
    window_reader(io::recording::uptr input, const fir_job& job)
        : d_input(std::move(input)), d_job(job)
    {
    }

    //! Fills \p frames, which hold `job.window_frames()`. It has no outputs at the end.
    window next(float* frames)
    {
        using namespace std::chrono;
        const std::size_t overlap = d_job.overlap(), capacity = d_job.window_frames();
        std::copy(d_carried.begin(), d_carried.end(), frames);
        window cut{ d_first, d_carried.size() / d_floats, 0 };
        while (cut.frames <= overlap && extend(cut, frames)) {
        }

        // Each window refilters its overlap, at roughly 20 ns per float, so wait about
        // that long for more from a pipe.
        const auto deadline = steady_clock::now() + nanoseconds(20 * overlap * d_floats);
        const auto is_ready = [&] {
            return d_input->is_ready(
                duration_cast<milliseconds>(deadline - steady_clock::now()));
        };
        while (cut.frames < capacity && (d_has_ended || is_ready()) &&
               extend(cut, frames)) {
        }
        if (cut.frames > overlap)
            cut.outputs = divide_up(cut.frames - overlap, d_job.decimation);

        const std::size_t advance = cut.outputs * d_job.decimation;
        d_carried.assign(frames + advance * d_floats, frames + cut.frames * d_floats);
        d_first += static_cast<std::int64_t>(advance);
        return cut;
    }

private:
    //! Adds the input's next frames, or the zeros after them. False if there are no more.
    bool extend(window& cut, float* frames)
    {
        float* end = frames + cut.frames * d_floats;
        const std::size_t room = d_job.window_frames() - cut.frames;
        const std::size_t got = d_has_ended ? 0 : d_input->read(end, room);
        d_has_ended = got == 0;
        const std::size_t zeros = d_has_ended ? std::min(room, d_zeros_left) : 0;
        std::fill_n(end, zeros * d_floats, 0);
        d_zeros_left = d_has_ended ? d_zeros_left - zeros : d_job.tail();
        cut.frames += got + zeros;
        return got + zeros > 0;
    }

    const io::recording::uptr d_input;
    const fir_job& d_job;
    const std::size_t d_floats = d_job.input.frame_floats();
    std::int64_t d_first = -static_cast<std::int64_t>(d_job.overlap() - d_job.start());
    //! The next window's frames that are read already.
    std::vector<float> d_carried = std::vector<float>(-d_first * d_floats);
    bool d_has_ended = false;
    std::size_t d_zeros_left = 0; //!< None follow an empty input.
};

//! The job's shift and taps on a device. Copies share them, and take turns.
struct channel_filter {
    std::string device;
    //! Filters \p count samples as if they began a stream.
    std::function<void(const float* in, std::size_t count, float* out)> run;
};

template <class In, class Out>
channel_filter
typed_filter(const std::vector<Out>& taps, const fir_job& job, const std::string& device)
{
    using fir = kernel::fir<In, Out, Out>;
    const auto filter = std::make_shared<fir>(
        job.shift == 0 ? fir(taps, job.decimation, device)
                       : fir(taps, job.decimation, job.shift, 1.0, device));
    const auto turn = std::make_shared<std::mutex>();
    const auto run = [filter, turn](const float* in, std::size_t count, float* out) {
        const std::lock_guard lock(*turn);
        filter->reset();
        filter->push(reinterpret_cast<const In*>(in), count, reinterpret_cast<Out*>(out));
    };
    return { filter->device(), run };
}

inline channel_filter make_filter(const fir_job& job, const std::string& device)
{
    const std::vector<gr_complex>& taps = job.filter.taps;
    if (job.input.is_complex) // The kernel sees for itself whether its taps are real.
        return typed_filter<gr_complex>(taps, job, device);
    if (job.output().is_complex)
        return typed_filter<float>(taps, job, device);
    std::vector<float> real(taps.size());
    volk_32fc_deinterleave_real_32f(real.data(), taps.data(), taps.size());
    return typed_filter<float>(real, job, device);
}

//! One thread's memory, and the steps that take a window to its outputs.
class window_filter
{
public:
    window_filter(const fir_job& job, channel_filter filter)
        : d_job(job), d_filter(std::move(filter))
    {
        // Only what the device reads and writes is pinned.
        const std::size_t frames = job.window_frames(), channels = job.input.channels;
        const std::size_t outputs = divide_up(frames, job.decimation);
        d_channel = floats(frames * d_in_parts, d_filter.device);
        d_result = floats(outputs * d_out_parts, d_filter.device);
        d_input =
            channels > 1 ? floats(frames * d_in_parts * channels, "cpu") : d_channel;
        d_output.resize(channels > 1 ? outputs * d_out_parts * channels : 0);
    }

    //! Where a window is to be read.
    float* input() const { return d_input.get(); }

    //! Returns the window's output frames, valid until the next call.
    const float* run(const window& cut)
    {
        const int channels = d_job.input.channels, in = d_in_parts, out = d_out_parts;
        if (channels == 1)
            return filter_channel(cut);
        for (int c = 0; c < channels; ++c) {
            copy(input() + c * in, channels, d_channel.get(), 1, cut.frames, in);
            copy(filter_channel(cut), 1, &d_output[c * out], channels, cut.outputs, out);
        }
        return d_output.data();
    }

private:
    static std::shared_ptr<float> floats(std::size_t count, const std::string& device)
    {
        return std::static_pointer_cast<float>(
            kernel::allocate(count * sizeof(float), device));
    }

    //! Copies \p count samples of one or two \p parts. The steps count samples.
    static void
    copy(const float* from, int from_step, float* to, int to_step, int count, int parts)
    {
        for (; count > 0; --count, from += from_step * parts, to += to_step * parts) {
            to[0] = from[0];
            to[parts - 1] = from[parts - 1];
        }
    }

    //! Returns the outputs of d_channel, without those of the overlap.
    const float* filter_channel(const window& cut)
    {
        d_filter.run(d_channel.get(), cut.frames, d_result.get());
        float* kept = d_result.get() + d_job.overlap() / d_job.decimation * d_out_parts;
        if (d_job.shift == 0)
            return kept;
        // In each window the kernel's oscillator starts anew, half of the taps ahead.
        // Long double keeps the true phase through 2^40 samples.
        const long double cycles = (cut.first - d_job.past() / 2.0L) * d_job.shift;
        const gr_complex turn(std::polar(1.0L, -2 * GR_M_PI * std::fmod(cycles, 1)));
        auto* outputs = reinterpret_cast<gr_complex*>(kept);
        for (std::size_t i = 0; i < cut.outputs; ++i)
            fast_cc_multiply(outputs[i], outputs[i], turn);
        return kept;
    }

    const fir_job& d_job;
    const channel_filter d_filter;
    const int d_in_parts = d_job.input.is_complex ? 2 : 1;
    const int d_out_parts = d_job.output().is_complex ? 2 : 1;
    std::shared_ptr<float> d_input, d_channel, d_result;
    std::vector<float> d_output;
};

} // namespace gr::gpudsp::apps
