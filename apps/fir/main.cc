// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "progress.h"
#include "tap_flags.h"
#include "workers.h"
#include <unistd.h>
#include <future>

namespace gr::gpudsp::apps {
namespace {

constexpr int max_decimation = 1 << 20;
constexpr std::size_t max_overlap_mebibytes = 128;

std::optional<io::sample_format> format_from(const command& call, const std::string& name)
{
    if (!call.has(name))
        return {};
    return io::sample_format::of_flag("--" + name, call.text(name));
}

std::unique_ptr<io::recording> open_input(const command& call,
                                          const io::warning_sink& warn)
{
    const std::string path = call.text("IN");
    io::recording_hints hints{ format_from(call, "format") };
    if (call.has("channels"))
        hints.channels =
            to_count("--channels", call.text("channels"), 1, io::max_file_channels);
    const auto format = hints.format ? hints.format : io::sample_format::of_path(path);
    if (call.has("iq") && !call.has("channels") && format && !format->is_complex)
        hints.channels = 2;
    if (call.has("rate"))
        hints.rate = require_positive("--rate", to_hertz("--rate", call.text("rate")));
    if (call.has("freq"))
        hints.centre = to_hertz("--freq", call.text("freq"));
    hints.note = [](const std::string& text) {
        fmt::print(stderr, "gpudsp_fir: {}\n", text);
    };
    return io::open_recording(path, hints, warn);
}

io::stream_layout layout_from(const command& call, io::stream_layout layout)
{
    if (call.has("iq") && !layout.is_complex) {
        if (layout.channels != 2)
            throw std::invalid_argument(fmt::format(
                "--iq needs two channels, but the input has {}", layout.channels));
        layout.channels = 1;
        layout.is_complex = true;
    }
    return layout;
}

fir_job job_from(const command& call, const io::stream_layout& input, double shift_hertz)
{
    fir_job job;
    job.input = input;
    job.decimation =
        to_count("--decimate", call.text("decimate", "1"), 1, max_decimation);
    job.length = call.text("length", job.length);
    if (job.length != "same" && job.length != "full" && job.length != "causal")
        refuse("--length", '"' + job.length + '"', "be one of same, full, causal");
    if (shift_hertz != 0) {
        if (input.rate == 0)
            throw std::invalid_argument("--shift needs the sample rate, which the input "
                                        "does not state; give --rate");
        require(
            std::abs(shift_hertz) <= input.rate / 2,
            "--shift",
            shift_hertz,
            fmt::format("be an offset from the centre, of at most {}", input.rate / 2));
        job.shift = shift_hertz / input.rate;
    }
    job.filter = taps_from(call, input.rate, job.filters_complex());

    const std::size_t mebibytes = divide_up(
        job.overlap() * input.frame_floats() * sizeof(float), std::size_t{ 1 } << 20);
    if (mebibytes > max_overlap_mebibytes)
        throw std::invalid_argument(fmt::format(
            "{} channels with {} taps and --decimate {} need {} MiB of past samples, and "
            "the limit is {}; filter and decimate in two smaller steps",
            input.channels,
            job.filter.taps.size(),
            job.decimation,
            mebibytes,
            max_overlap_mebibytes));
    return job;
}

void filter(const command& call)
{
    check_tap_flags(call);
    if (call.text("OUT") == "-" && isatty(STDOUT_FILENO))
        throw std::invalid_argument(
            "standard output is a terminal; name a file or a pipe");
    const io::warning_sink warn = [&call](const std::string& message) {
        progress::erase();
        call.warn(message);
    };

    auto input = open_input(call, warn);
    const double shift = to_hertz("--shift", call.text("shift", "0"));
    const fir_job job = job_from(call, layout_from(call, input->layout), shift);
    io::derivation history{
        input->origin, job.decimation, shift, job.past() / 2 - job.start()
    };
    if (call.has("taps"))
        history.origin.paths.push_back(call.text("taps"));
    const auto output = io::make_recorder({ call.text("OUT"),
                                            job.output(),
                                            format_from(call, "out-format"),
                                            call.has("force"),
                                            history },
                                          warn);
    const auto named = io::name_facts::of(call.text("OUT"));
    if ((named.rate && job.decimation > 1 && named.rate != job.output().rate) ||
        (named.centre && shift != 0 &&
         named.centre == io::name_facts::of(call.text("IN")).centre))
        warn(call.text("OUT") +
             ": its name states a rate or a centre that it will not have");

    // Preallocation is a large part of the write time, and overlaps GPU start-up.
    const progress bar(job.output().frames);
    auto reserved = std::async(std::launch::async, [&] { output->reserve(); });
    auto workers = make_workers(job,
                                leaves_device_open(call) ? fastest_device(job)
                                                         : call.text("device", "auto"));
    const std::string device = workers.front().device();
    reserved.get();

    const std::uint64_t frames = run_workers(std::move(workers),
                                             window_reader(std::move(input), job),
                                             *output,
                                             warn,
                                             [&](std::uint64_t done) { bar.show(done); });
    output->finish();
    if (frames == 0)
        warn("the input holds no samples, so the output has none");
    if (output->clipped > 0)
        warn(fmt::format("{}: {} values were clipped; --out-format {} would keep them",
                         call.text("OUT"),
                         output->clipped,
                         job.output().is_complex ? "cf32" : "f32"));
    bar.finish(fmt::format(
        "{}: {} samples{} through {} taps on {}",
        call.text("OUT"),
        frames,
        job.input.channels > 1 ? fmt::format(" of {} channels", job.input.channels) : "",
        job.filter.taps.size(),
        device));
}

} // namespace
} // namespace gr::gpudsp::apps

int main(int argc, char** argv)
{
    using namespace gr::gpudsp;
    apps::command call(
        "gpudsp_fir",
        "IN OUT FILTER [options]",
        "Filters a recording: WAV or another sound file, SigMF, .npy or raw samples.\n"
        "The extension tells which, and - is a pipe of raw samples. FILTER is one of\n"
        "the first six options. Frequencies take k, M and G.");
    apps::add_tap_flags(call);
    call.operand("IN")
        .operand("OUT")
        .option("decimate", "D", "keep samples 0, D, 2D, ...")
        .option("shift", "HZ", "shift this frequency to zero first")
        .option("length",
                "MODE",
                "same (as many samples, not delayed; the default), full (the whole "
                "convolution) or causal (as a block would give)")
        .option("format", "TYPE", "of raw input: f32, cf32, i16, ci16, ci8, cu8, ...")
        .option("out-format", "TYPE", "of the output, likewise")
        .option("channels", "N", "interleaved in raw input")
        .flag("iq", "read two channels as I and Q")
        .option("rate", "HZ", "the input's sample rate")
        .option("freq", "HZ", "the input's centre frequency, for SigMF output")
        .flag("force", "replace an existing output")
        .option("device", "NAME", "cpu, cuda, cuda:N, or auto: whichever finishes first");

    const int status = call.run(argc, argv, [&call] { apps::filter(call); });
    // A thread may still wait on a pipe, and an orderly CUDA shutdown is slow.
    std::_Exit(status);
}
