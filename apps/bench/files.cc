// SPDX-License-Identifier: GPL-3.0-or-later

// gpudsp_fir as a whole process, from file to file in memory-backed storage.

#include "arguments.h"
#include "bench.h"
#include "process.h"
#include <gnuradio/blocks/file_sink.h>
#include <gnuradio/blocks/file_source.h>
#include <gnuradio/filter/fft_filter_fff.h>
#include <gnuradio/top_block.h>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace gr::gpudsp::bench {
namespace {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

//! A scratch folder with an input of noise, in which jobs are timed.
class workbench
{
public:
    explicit workbench(std::size_t floats) : d_folder(make_folder())
    {
        std::vector<float> pattern = noise(1 << 20);
        for (float& value : pattern)
            value /= 8; // Sound files clip at 1.
        std::ofstream file(path("in.f32"), std::ios::binary);
        for (std::size_t done = 0; done < floats; done += pattern.size())
            file.write(reinterpret_cast<const char*>(pattern.data()),
                       std::min(pattern.size(), floats - done) * sizeof(float));
        if (!file.flush())
            throw std::runtime_error("there is no room for the input in " + d_folder);
    }

    ~workbench()
    {
        std::error_code ignored;
        fs::remove_all(d_folder, ignored);
    }

    workbench(const workbench&) = delete;
    workbench& operator=(const workbench&) = delete;

    std::string path(const std::string& name) const { return d_folder + "/" + name; }

    //! The median of three runs. Removing the output is not timed.
    double seconds(const std::function<void()>& job) const
    {
        return seconds_of(job, 3, [this] {
            fs::remove(path("out.f32"));
            fs::remove(path("out.wav"));
        });
    }

    double seconds(const words& command) const
    {
        return seconds([&] {
            if (!output_of(command))
                throw std::runtime_error(command.front() + " failed");
        });
    }

    static void report(context& run, const std::string& name, double seconds)
    {
        std::cout << fmt::format("{:<44}{:>9.3f} s", name, seconds) << '\n';
        ++run.reported;
    }

    //! Prints a note if \p probe shows that the peer is not installed.
    void report_peer(context& run,
                     const std::string& name,
                     const words& probe,
                     const words& command) const
    {
        if (output_of(probe))
            report(run, "  " + name, seconds(command));
        else
            std::cout << "  " << name << " is not installed" << '\n';
    }

    void report_ours(context& run, const std::string& name, const words& arguments) const
    {
        words devices{ "cpu", "auto" };
        if (run.has_gpu())
            devices.insert(devices.begin(), run.device.name());
        for (const std::string& device : devices)
            report(run,
                   fmt::format("{}, {}", name, device),
                   seconds(ours(device, arguments)));
    }

    static words ours(const std::string& device, const words& arguments)
    {
        words command{ installed("bin/gpudsp_fir"), "--device", device };
        command.insert(command.end(), arguments.begin(), arguments.end());
        return command;
    }

private:
    static std::string make_folder()
    {
        const fs::path root =
            fs::exists("/dev/shm") ? "/dev/shm" : fs::temp_directory_path();
        std::string name = root / "gpudsp_bench.XXXXXX";
        if (!mkdtemp(name.data()))
            throw std::runtime_error("cannot make a folder in " + root.string());
        return name;
    }

    const std::string d_folder;
};

void write_taps(const std::string& path, const std::vector<float>& taps)
{
    std::ofstream file(path);
    for (const float tap : taps)
        file << fmt::format("{}\n", tap);
}

void report_peers(context& run,
                  const workbench& bench,
                  const words& sox_input,
                  const std::string& output,
                  const std::vector<float>& taps)
{
    write_taps(bench.path("taps.txt"), taps);
    words sox{ "sox", "-V1" };
    sox.insert(sox.end(), sox_input.begin(), sox_input.end());
    sox.insert(sox.end(), { output, "fir", bench.path("taps.txt") });
    bench.report_peer(run, "sox", { "sox", "--version" }, sox);
    bench.report_peer(
        run,
        "SciPy",
        { run.scipy, "-c", "import importlib.util as u; exit(not u.find_spec('scipy'))" },
        { run.scipy,
          installed(GPUDSP_PEERS "/scipy_peer.py"),
          sox_input.back(),
          output,
          bench.path("taps.txt") });
}

void moving_average(context& run, const std::string& name)
{
    const workbench bench(100'000'000);
    const std::string in = bench.path("in.f32"), out = bench.path("out.f32");
    const std::vector<float> taps(512, 1.0F / 512);
    bench.report_ours(run, name, { in, out, "--average", "512" });

    if (run.has_gpu()) {
        const words empty_job{ "/dev/null", out, "--format", "f32", "--average", "512" };
        workbench::report(run,
                          "  starting CUDA, with no samples",
                          bench.seconds(workbench::ours(run.device.name(), empty_job)));
    }
    workbench::report(run, "  cp", bench.seconds(words{ "cp", in, out }));
    workbench::report(run, "  stock flowgraph with fft_filter", bench.seconds([&] {
        const auto top = make_top_block("bench");
        const auto stock = filter::fft_filter_fff::make(1, taps);
        top->connect(blocks::file_source::make(sizeof(float), in.c_str()), 0, stock, 0);
        top->connect(stock, 0, blocks::file_sink::make(sizeof(float), out.c_str()), 0);
        top->run();
    }));
    report_peers(run, bench, { "-r", "48k", "-c", "1", in }, out, taps);
}

//! A job long enough to repay the GPU's start-up.
void long_average(context& run, const std::string& name)
{
    const workbench bench(100'000'000);
    bench.report_ours(
        run,
        name,
        { bench.path("in.f32"), bench.path("out.f32"), "--average", "500000" });
}

void audio_blur(context& run, const std::string& name)
{
    constexpr int sigma = 100;
    const workbench bench(60 * 48'000 * 2);
    const std::string in = bench.path("in.wav"), out = bench.path("out.wav");
    bench.seconds(workbench::ours("cpu",
                                  { bench.path("in.f32"),
                                    in,
                                    "--average=1",
                                    "--channels=2",
                                    "--rate=48k",
                                    "--out-format=i16",
                                    "--force" }));
    bench.report_ours(run, name, { in, out, "--gaussian", std::to_string(sigma) });

    std::vector<float> taps;
    for (int n = -4 * sigma; n <= 4 * sigma; ++n)
        taps.push_back(std::exp(-0.5 * n * n / sigma / sigma) / sigma /
                       std::sqrt(2 * M_PI));
    report_peers(run, bench, { in }, out, taps);
}

} // namespace

void files(context& run)
{
    if (const std::string name = "file of 100M floats, 512 taps"; run.wants(name))
        moving_average(run, name);
    if (const std::string name = "file of 100M floats, 500000 taps"; run.wants(name))
        long_average(run, name);
    if (const std::string name = "file of a stereo minute, blurred"; run.wants(name))
        audio_blur(run, name);
}

} // namespace gr::gpudsp::bench
