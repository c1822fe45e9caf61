// SPDX-License-Identifier: GPL-3.0-or-later

#include "fir_job.h"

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

io::recording::uptr open_input(const command& call)
{
    const std::string path = call.text("IN");
    io::recording_hints hints{ format_from(call, "format") };
    const auto format = hints.format ? hints.format : io::sample_format::of_path(path);
    const bool is_paired = call.has("iq") && format && !format->is_complex;
    hints.channels = call.count("channels", io::max_file_channels, is_paired ? 2 : 0);
    hints.rate = hertz_from(call, "rate");
    require_positive("--rate", hints.rate.value_or(1));
    hints.centre = hertz_from(call, "freq");
    hints.note = note;
    return io::open_recording(path, hints, warn);
}

fir_job job_from(const command& call, const io::stream_layout& input, double shift_hertz)
{
    fir_job job;
    job.input = input;
    if (call.has("iq") && !input.is_complex) {
        if (input.channels != 2)
            throw std::invalid_argument(fmt::format(
                "--iq needs two channels, but the input has {}", input.channels));
        job.input = { 1, true, input.rate, input.frames };
    }
    job.decimation = call.count("decimate", max_decimation, 1);
    job.length = call.text("length", "same");
    if (job.length != "same" && job.length != "full" && job.length != "causal")
        refuse("--length", '"' + job.length + '"', "be one of same, full, causal");
    if (shift_hertz != 0) {
        if (input.rate == 0)
            throw std::invalid_argument("--shift needs the sample rate, which the input "
                                        "does not state; give --rate");
        const auto rule =
            fmt::format("be an offset from the centre, of at most {}", input.rate / 2);
        require(std::abs(shift_hertz) <= input.rate / 2, "--shift", shift_hertz, rule);
        job.shift = shift_hertz / input.rate;
    }
    job.filter = taps_from(call, input.rate, job.filters_complex());
    job.device = call.text("device", "auto");
    job.output_path = call.text("OUT");

    const std::size_t mebibytes = divide_up(job.overlap() * job.frame_bytes(), 1 << 20);
    if (mebibytes > max_overlap_mebibytes)
        throw std::invalid_argument(fmt::format(
            "{} channels with {} taps and --decimate {} need {} MiB of past samples, and "
            "the limit is {}; filter and decimate in two smaller steps",
            job.input.channels,
            job.filter.taps.size(),
            job.decimation,
            mebibytes,
            max_overlap_mebibytes));
    return job;
}

void filter(const command& call)
{
    check_tap_flags(call);
    const std::string path = call.text("OUT");
    if (path == "-" && isatty(STDOUT_FILENO))
        throw std::invalid_argument(
            "standard output is a terminal; name a file or a pipe");

    auto input = open_input(call);
    const double shift = hertz_from(call, "shift").value_or(0);
    const fir_job job = job_from(call, input->layout, shift);
    const std::size_t delay = job.past() / 2 - job.start();
    io::derivation history{ input->origin, job.decimation, shift, delay };
    if (call.has("taps"))
        history.origin.paths.push_back(call.text("taps"));
    const auto format = format_from(call, "out-format");
    const auto output = io::make_recorder(
        { path, job.output(), format, call.has("force"), history }, warn);
    const auto named = io::name_facts::of(path);
    if ((named.rate && job.decimation > 1 && named.rate != job.output().rate) ||
        (named.centre && shift != 0 &&
         named.centre == io::name_facts::of(call.text("IN")).centre))
        warn(path + ": its name states a rate or a centre that it will not have");
    run_job(job, std::move(input), *output);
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
    call.operand("IN")
        .operand("OUT")
        .option("taps", "FILE", "taps as text, .npy, raw floats or a sound file")
        .option("average", "N", "the mean of N samples")
        .option("gaussian", "SIGMA", "a Gaussian blur; SIGMA is in samples")
        .option("lowpass", "HZ", "pass what is below HZ")
        .option("highpass", "HZ", "pass what is above HZ")
        .option("bandpass", "LO:HI", "pass that band; signed for complex samples")
        .option("columns", "C|RE,IM", "of the taps in text, by name or from 1")
        .option("transition",
                "HZ",
                "the width of those filters' edges, past which they are 80 dB down "
                "(a fifth of the cutoff)")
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
