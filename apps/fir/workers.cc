// SPDX-License-Identifier: GPL-3.0-or-later

#include "workers.h"
#include "command.h"

#include <sched.h>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <future>
#include <thread>
#include <utility>

namespace gr::gpudsp::apps {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t stages = 3; // Reading, computing and writing.
constexpr std::size_t max_cpu_filters = 8;
constexpr std::size_t workers_bytes = std::size_t{ 256 } << 20;

constexpr double file_bytes_per_second = 2e9;
constexpr double pipe_bytes_per_second = 5e8;
// Above this many taps, their FFT on the CPU takes longer than GPU start-up.
constexpr std::size_t max_cpu_taps = 1 << 19;

std::size_t window_bytes(const fir_job& job)
{
    return job.window_frames() * job.input.frame_floats() * sizeof(float);
}

//! As many as memory allows, with a window's several copies and a filter's transforms.
std::size_t affordable_threads(const fir_job& job)
{
    return std::max<std::size_t>(workers_bytes / (4 * window_bytes(job)), 1);
}

std::size_t needed_threads(const fir_job& job, std::size_t wanted)
{
    if (job.input.frames)
        wanted = std::min<std::uint64_t>(
            wanted, 1 + *job.input.frames / (job.window_frames() - job.overlap()));
    return std::min(wanted, affordable_threads(job));
}

std::size_t cpu_filters(const fir_job& job)
{
    cpu_set_t allowed;
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    const std::size_t cores = is_known ? CPU_COUNT(&allowed) : max_cpu_filters;
    return needed_threads(job, std::min(cores, max_cpu_filters));
}

//! Tests the exponent bits, which the compiler can vectorise.
bool are_finite(const float* values, std::size_t count)
{
    constexpr std::uint32_t exponent = 0x7f800000, exponent_step = 0x00800000;
    std::uint32_t carries = 0;
    for (std::size_t i = 0; i < count; ++i) {
        std::uint32_t bits;
        std::memcpy(&bits, values + i, sizeof bits);
        carries |= (bits & exponent) + exponent_step;
    }
    return carries >> 31 == 0;
}

//! What the threads share. One that is blocked on a pipe may outlive run_workers().
class relay
{
public:
    relay(window_reader input,
          io::recorder& output,
          io::warning_sink warn,
          std::size_t threads)
        : d_input(std::move(input)),
          d_output(output),
          d_warn(std::move(warn)),
          d_working(threads)
    {
    }

    void work(window_filter& filter)
    {
        try {
            while (pass_one(filter)) {
            }
            if (--d_working == 0)
                d_end.set_value();
        } catch (const std::exception&) {
            const std::lock_guard lock(d_mutex);
            if (!std::exchange(d_has_failed, true))
                d_end.set_exception(std::current_exception());
            d_changed.notify_all();
        }
    }

    std::uint64_t await(const std::function<void(std::uint64_t)>& report)
    {
        while (d_ended.wait_for(100ms) == std::future_status::timeout)
            report(d_frames);
        d_ended.get();
        return d_frames;
    }

private:
    bool pass_one(window_filter& filter)
    {
        std::unique_lock reading(d_input_mutex);
        const window cut = d_input.next(filter.input());
        const std::uint64_t turn = d_windows_read++;
        reading.unlock();
        if (cut.outputs == 0)
            return false;

        const float* frames = filter.run(cut);
        const bool is_sound = are_finite(frames, cut.outputs * filter.output_floats());

        std::unique_lock lock(d_mutex);
        d_changed.wait(lock, [&] { return d_has_failed || d_windows_written == turn; });
        if (d_has_failed)
            return false;
        if (!is_sound && !std::exchange(d_has_warned, true))
            d_warn("some outputs are NaN or infinite. One such input spoils its "
                   "neighbours, by FFT thousands of them; is the input's type right?");
        d_output.write(frames, cut.outputs);
        d_frames += cut.outputs;
        ++d_windows_written;
        d_changed.notify_all();
        return true;
    }

    std::mutex d_input_mutex;
    window_reader d_input;
    std::uint64_t d_windows_read = 0;

    std::mutex d_mutex;
    std::condition_variable d_changed;
    io::recorder& d_output; //!< Written under the lock, and not after a failure.
    const io::warning_sink d_warn;
    bool d_has_warned = false, d_has_failed = false;
    std::uint64_t d_windows_written = 0;

    std::atomic<std::uint64_t> d_frames = 0;
    std::atomic<std::size_t> d_working; //!< A thread that fails stays counted.
    std::promise<void> d_end;
    std::future<void> d_ended = d_end.get_future();
};

} // namespace

std::vector<window_filter> make_workers(const fir_job& job, const std::string& device)
{
    std::vector filters{ channel_filter::make(job, device) };
    while (filters.front().device == "cpu" && filters.size() < cpu_filters(job))
        filters.push_back(channel_filter::make(job, "cpu"));

    std::vector<window_filter> workers;
    while (workers.size() < needed_threads(job, std::max(filters.size(), stages)))
        workers.emplace_back(job, filters[workers.size() % filters.size()]);
    return workers;
}

std::string fastest_device(const fir_job& job)
{
    if (job.filter.taps.size() > max_cpu_taps)
        return "auto";
    const double fresh = job.window_frames() - job.overlap();
    const auto& frames = job.input.frames;
    if (frames && *frames < 2 * fresh)
        return "cpu";

    window_filter trial(job, channel_filter::make(job, "cpu"));
    std::fill_n(trial.input(), window_bytes(job) / sizeof(float), 1);
    const auto began = std::chrono::steady_clock::now();
    trial.run({ 0, job.window_frames(), 0 });
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;

    // For each window. Reading and writing go on while either device computes.
    const double computing = taken.count() / cpu_filters(job);
    const double moving =
        window_bytes(job) / (frames ? file_bytes_per_second : pipe_bytes_per_second);
    const double gpu_start = frames ? gpu_start_seconds * fresh / *frames : 0;
    return computing > moving + gpu_start ? "auto" : "cpu";
}

std::uint64_t run_workers(std::vector<window_filter> workers,
                          window_reader input,
                          io::recorder& output,
                          const io::warning_sink& warn,
                          const std::function<void(std::uint64_t)>& report)
{
    const auto shared =
        std::make_shared<relay>(std::move(input), output, warn, workers.size());
    for (window_filter& worker : workers)
        std::thread([shared, filter = std::move(worker)]() mutable {
            shared->work(filter);
        }).detach();
    return shared->await(report);
}

} // namespace gr::gpudsp::apps
