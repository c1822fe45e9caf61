// SPDX-License-Identifier: GPL-3.0-or-later

// CFAR on frames of 512 x 4096, with 16 training and 8 guard cells per side.

#include "bench.h"
#include "runtime/array_runner.h"
#include <gnuradio/gpudsp/kernel/cfar_2d.h>
#include <gnuradio/gpudsp/trend_check.h>
#include <optional>

namespace gr::gpudsp::bench {
namespace {

constexpr int rows = 512, cols = 4096;
constexpr std::size_t cells = std::size_t{ rows } * cols;

double rate_of(const std::string& device,
               cfar_window window,
               cfar_method method,
               const float* in,
               std::size_t frames,
               float* out)
{
    const cfar_span span{ 16, 8, cfar_edge::clamp };
    kernel::cfar_2d detector({ rows, cols, span, span, window, { method, 1e-6, 3 } },
                             device);
    return static_cast<double>(frames * cells) /
           seconds_of([&] { detector.detect(in, frames, out); });
}

void on_gpu(context& run)
{
    struct detector_case {
        std::string name;
        cfar_window window;
        cfar_method method;
    };
    std::optional<workspace> arrays;
    for (const auto& [name, window, method] :
         { detector_case{ "cfar cross go", cfar_window::cross, cfar_method::go },
           { "cfar box ca", cfar_window::box, cfar_method::ca },
           { "cfar cross os", cfar_window::cross, cfar_method::os } }) {
        if (!run.wants(name))
            continue;
        if (!arrays)
            arrays.emplace(run.device, 1 << 30, true);
        const std::size_t frames = arrays->bytes() / sizeof(float) / cells;
        report(
            run,
            name,
            rate_of(
                run.device.name(), window, method, arrays->in(), frames, arrays->out()),
            { { "a copy", arrays->copy_rate() / sizeof(float) } });
    }
}

void from_host(context& run, const std::string& name, const std::string& device)
{
    if (!run.wants(name))
        return;
    constexpr std::size_t frames = 6, bytes = frames * cells * sizeof(float);
    const dev::memory in = run.device.allocate_pinned(bytes),
                      out = run.device.allocate_pinned(bytes);
    std::memcpy(in.get(), noise(frames * cells, true).data(), bytes);
    const double rate = rate_of(device,
                                cfar_window::cross,
                                cfar_method::go,
                                static_cast<float*>(in.get()),
                                frames,
                                static_cast<float*>(out.get()));
    report(run, name, rate, { { "memcpy", frames * cells / seconds_of([&] {
                                              std::memcpy(out.get(), in.get(), bytes);
                                          }) } });
}

// Rows of 2000 small integers, a tenth of them zero, with a duration of 3.
void trends(context& run)
{
    const std::string on_gpu = "trend_check",
                      downloaded = "trend_check, 3000 rows to the host";
    if (!run.wants(downloaded))
        return;
    constexpr std::size_t length = 2000, few = 3000,
                          few_bytes = few * length * sizeof(int);
    std::vector<int> pattern;
    for (const float value : noise(few * length, true))
        pattern.push_back(static_cast<int>(8 * value));

    const workspace arrays(run.device, 1 << 30, false);
    const std::size_t rows = arrays.bytes() / sizeof(int) / length;
    const auto stream = run.device.make_stream();
    for (std::size_t row = 0; row < rows; row += few)
        stream->upload(arrays.in() + row * length,
                       pattern.data(),
                       std::min(few, rows - row) * length * sizeof(int));
    stream->synchronize();

    const auto trend = trend_check_ii::make(length, 3, run.device.name());
    runtime::array_runner runner(*trend);
    report(run,
           on_gpu,
           static_cast<double>(rows * length) /
               seconds_of([&] { runner.run(arrays.in(), rows, { arrays.out() }); }),
           { { "a copy", arrays.copy_rate() / sizeof(int) } });

    const dev::memory host = run.device.allocate_pinned(few_bytes);
    const double download = seconds_of([&] {
        stream->download(host.get(), arrays.out(), few_bytes);
        stream->synchronize();
    });
    report(run,
           downloaded,
           few * length /
               seconds_of([&] { runner.run(arrays.in(), few, { host.get() }); }),
           { { "the download", few * length / download } });
}

} // namespace

void detectors(context& run)
{
    if (run.has_gpu()) {
        trends(run);
        on_gpu(run);
        from_host(run, "cfar cross go, six frames host to host", run.device.name());
    }
    from_host(run, "cfar cross go, six frames cpu", "cpu");
}

} // namespace gr::gpudsp::bench
