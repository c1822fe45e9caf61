// SPDX-License-Identifier: GPL-3.0-or-later

#include "workers.h"
#include "window_filter.h"
#include <sched.h>
#include <atomic>
#include <cstring>
#include <future>
#include <thread>

namespace gr::gpudsp::apps {
namespace {

constexpr std::size_t stages = 3; // Reading, computing and writing.
constexpr std::size_t max_cpu_filters = 8;
constexpr std::size_t workers_bytes = std::size_t{ 256 } << 20;

constexpr double gpu_start_seconds = 0.5;
constexpr double file_bytes_per_second = 2e9;
constexpr double pipe_bytes_per_second = 5e8;
// Above this many taps, their FFT on the CPU takes longer than GPU start-up.
constexpr std::size_t max_cpu_taps = 1 << 19;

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

//! "cpu" if that would finish \p job before a GPU did, which must first be started.
std::string fastest_device(const fir_job& job)
{
    if (job.filter.taps.size() > max_cpu_taps)
        return "auto";
    const double fresh = job.window_frames() - job.overlap();
    const auto& frames = job.input.frames;
    if (frames && *frames < 2 * fresh)
        return "cpu";

    window_filter trial(job, make_filter(job, "cpu"));
    const std::size_t bytes = job.window_frames() * job.frame_bytes();
    std::fill_n(trial.input(), bytes / sizeof(float), 1);
    const auto began = std::chrono::steady_clock::now();
    trial.run({ 0, job.window_frames(), 0 });
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;

    // For each window. Reading and writing go on while either device computes.
    const double computing = taken.count() / cpu_filters(job);
    const double moving =
        bytes / (frames ? file_bytes_per_second : pipe_bytes_per_second);
    const double gpu_start = frames ? gpu_start_seconds * fresh / *frames : 0;
    return computing > moving + gpu_start ? "auto" : "cpu";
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

std::pair<std::uint64_t, std::string> run_workers(const fir_job& job,
                                                  io::recording::uptr input,
                                                  io::recorder& output,
                                                  const progress& bar)
{
    // Preallocation is a large part of the write time, and overlaps GPU start-up.
    auto reserved = std::async(std::launch::async, [&] { output.reserve(); });
    std::vector filters{ make_filter(
        job, job.takes_fastest ? fastest_device(job) : job.device) };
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
        bar.show(shared->frames);
    if (const std::exception_ptr problem = ended.get())
        std::rethrow_exception(problem);
    return { shared->frames, filters.front().device };
}

} // namespace gr::gpudsp::apps
