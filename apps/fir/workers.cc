// SPDX-License-Identifier: GPL-3.0-or-later

// Each thread reads a window, filters it, and writes it when those before have been
// written, so reading, computing and writing overlap.

#include "windows.h"
#include <gnuradio/prefs.h>
#include <sched.h>
#include <atomic>
#include <cfloat>
#include <future>
#include <iostream>
#include <thread>

namespace gr::gpudsp::apps {
namespace {

using std::chrono::steady_clock;

constexpr std::size_t stages = 3; // Reading, computing and writing.
constexpr std::size_t max_cpu_filters = 8;
constexpr std::size_t workers_bytes = std::size_t{ 256 } << 20;

constexpr double gpu_start_seconds = 0.5;
constexpr double file_bytes_per_second = 2e9;
constexpr double pipe_bytes_per_second = 5e8;
// Above this many taps, their FFT on the CPU takes longer than GPU start-up.
constexpr std::size_t max_cpu_taps = 1 << 19;

double seconds_since(steady_clock::time_point began)
{
    return std::chrono::duration<double>(steady_clock::now() - began).count();
}

void replace_line(const std::string& text)
{
    if (isatty(STDERR_FILENO))
        std::cerr << "\r\033[K" + text;
}

std::string
progress_bar(std::uint64_t done, std::optional<std::uint64_t> total, double seconds)
{
    if (!total || done == 0)
        return fmt::format("{} samples in {:.0f} s", done, seconds);
    const double share = std::min(1.0, static_cast<double>(done) / *total);
    const std::string bar(static_cast<int>(30 * share), '#');
    const double left = seconds * (1 / share - 1);
    return fmt::format("[{:<30}] {:3.0f} %, {:.0f} s left", bar, 100 * share, left);
}

//! No more than there are windows, or than memory allows, with a window's several copies
//! and a filter's transforms.
std::size_t needed_threads(const fir_job& job, std::size_t wanted)
{
    const std::size_t frames = job.window_frames();
    if (job.input.frames)
        wanted = std::min<std::uint64_t>(
            wanted, 1 + *job.input.frames / (frames - job.overlap()));
    return std::clamp<std::size_t>(
        workers_bytes / (4 * frames * job.frame_bytes()), 1, wanted);
}

std::size_t cpu_filters(const fir_job& job)
{
    cpu_set_t allowed;
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    const std::size_t cores = is_known ? CPU_COUNT(&allowed) : max_cpu_filters;
    return needed_threads(job, std::min(cores, max_cpu_filters));
}

//! The one that the user names, or else the CPU if it would finish before a GPU did.
std::string choose_device(const fir_job& job)
{
    const std::string preferred = prefs::singleton()->get_string("gpudsp", "device", "");
    const bool is_open =
        job.device == "auto" && (preferred.empty() || preferred == "auto");
    if (!is_open || job.filter.taps.size() > max_cpu_taps)
        return job.device;
    const double fresh = job.window_frames() - job.overlap();
    const auto& frames = job.input.frames;
    if (frames && *frames < 2 * fresh)
        return "cpu";

    window_filter trial(job, make_filter(job, "cpu"));
    const std::size_t bytes = job.window_frames() * job.frame_bytes();
    std::fill_n(trial.input(), bytes / sizeof(float), 1);
    const auto began = steady_clock::now();
    trial.run({ 0, job.window_frames(), 0 });

    // For each window. Reading and writing go on while either device computes.
    const double computing = seconds_since(began) / cpu_filters(job);
    const double moving =
        bytes / (frames ? file_bytes_per_second : pipe_bytes_per_second);
    const double gpu_start = frames ? gpu_start_seconds * fresh / *frames : 0;
    return computing > moving + gpu_start ? "auto" : "cpu";
}

//! Has no early exit, so that the compiler can vectorise it.
bool are_finite(const float* values, std::size_t count)
{
    int are_all = 1;
    for (std::size_t i = 0; i < count; ++i)
        are_all &= std::abs(values[i]) <= FLT_MAX;
    return are_all != 0;
}

//! What the threads share. One that is blocked on a pipe may outlive run_job().
class relay
{
public:
    relay(const fir_job& whole, io::recording::uptr input, io::recorder& output)
        : job(whole), d_input(std::move(input), job), d_output(output)
    {
    }

    //! Takes one window from the input to the output. False once the job is over.
    bool pass_one(window_filter& filter)
    {
        std::promise<void> turn; // Its destruction lets the next window be written.
        std::unique_lock reading(d_input_mutex);
        const std::future<void> before = std::exchange(d_last_turn, turn.get_future());
        try {
            const window cut = d_input.next(filter.input());
            reading.unlock();
            const float* values = cut.outputs > 0 ? filter.run(cut) : nullptr;
            const bool is_sound =
                are_finite(values, cut.outputs * job.output().frame_floats());
            before.wait();
            if (d_is_over || cut.outputs == 0)
                return end_with(nullptr);
            if (!is_sound && !std::exchange(d_has_warned, true))
                warn("some outputs are NaN or infinite. One such input spoils its "
                     "neighbours, by FFT thousands of them; is the input's type right?");
            d_output.write(values, cut.outputs);
            frames += cut.outputs;
            return true;
        } catch (const std::exception&) {
            before.wait();
            return end_with(std::current_exception());
        }
    }

    const fir_job job;
    std::atomic<std::uint64_t> frames = 0;
    std::promise<std::exception_ptr> failure; //!< Null at a good end.

private:
    bool end_with(const std::exception_ptr& problem)
    {
        if (!std::exchange(d_is_over, true))
            failure.set_value(problem);
        return false;
    }

    std::mutex d_input_mutex;
    window_reader d_input;
    std::future<void> d_last_turn = std::promise<void>().get_future();

    // Only the thread whose turn it is uses these.
    io::recorder& d_output;
    bool d_has_warned = false, d_is_over = false;
};

} // namespace

void note(const std::string& text)
{
    replace_line("");
    std::cerr << "gpudsp_fir: " + text + '\n';
}

void run_job(const fir_job& job, io::recording::uptr input, io::recorder& output)
{
    const auto began = steady_clock::now();
    // Preallocation is a large part of the write time, and overlaps GPU start-up.
    auto reserved = std::async(std::launch::async, [&] { output.reserve(); });
    std::vector filters{ make_filter(job, choose_device(job)) };
    while (filters.front().device == "cpu" && filters.size() < cpu_filters(job))
        filters.push_back(make_filter(job, "cpu"));
    const auto shared = std::make_shared<relay>(job, std::move(input), output);
    std::vector<window_filter> workers;
    while (workers.size() < needed_threads(job, std::max(filters.size(), stages)))
        workers.emplace_back(shared->job, filters[workers.size() % filters.size()]);
    reserved.get();

    auto ended = shared->failure.get_future();
    for (window_filter& worker : workers)
        std::thread([shared, filter = std::move(worker)]() mutable {
            while (shared->pass_one(filter)) {
            }
        }).detach();
    while (ended.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout)
        replace_line(
            progress_bar(shared->frames, job.output().frames, seconds_since(began)));
    replace_line("");
    if (const std::exception_ptr problem = ended.get())
        std::rethrow_exception(problem);
    output.finish();

    if (shared->frames == 0)
        warn("the input holds no samples, so the output has none");
    if (output.clipped > 0)
        warn(fmt::format("{}: {} values were clipped; --out-format {} would keep them",
                         job.output_path,
                         output.clipped,
                         job.output().is_complex ? "cf32" : "f32"));
    const int channels = job.input.channels;
    replace_line(fmt::format("{}: {} samples{} through {} taps on {} in {:.2f} s\n",
                             job.output_path,
                             shared->frames.load(),
                             channels > 1 ? fmt::format(" of {} channels", channels) : "",
                             job.filter.taps.size(),
                             filters.front().device,
                             seconds_since(began)));
}

} // namespace gr::gpudsp::apps
