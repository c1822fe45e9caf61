// SPDX-License-Identifier: GPL-3.0-or-later

#include "bench.h"
#include "command.h"
#include "process.h"
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/system_info.h>
#include <iostream>
#include <sstream>

namespace {

using namespace gr::gpudsp;

// CuPy usually lives in another Python than GNU Radio's, so it gets a process of its own.
std::map<std::string, double> measure_cupy(const std::string& python,
                                           const std::string& device)
{
    const std::string script = bench::installed(GPUDSP_PEERS "/cupy_peer.py");
    const auto printed = bench::output_of({ python, script, device });
    if (!printed)
        throw std::runtime_error(python + " could not run " + script);

    std::map<std::string, double> rates;
    std::istringstream lines(*printed);
    for (std::string line; std::getline(lines, line);)
        if (const auto tab = line.find('\t'); tab != std::string::npos)
            rates[line.substr(0, tab)] = std::stod(line.substr(tab));
    return rates;
}

void measure(const apps::command& call)
{
    const int paced_seconds = call.count("seconds", 86400, 120);
    bench::context run{ dev::select(call.text("device", "auto")),
                        call.text("only"),
                        call.text("scipy", "python3"),
                        {} };
    std::cout << std::unitbuf << "gr-gpudsp " << version() << " on " << run.device.name();
    for (const gpu_info& gpu : query_system().gpus)
        if (gpu.device == run.device.name())
            std::cout << ", " << gpu.model;
    std::cout << '\n';

    if (run.word == "methods") {
        bench::filter_methods(run);
        return;
    }
    if (call.has("cupy") && run.has_gpu())
        run.cupy = measure_cupy(call.text("cupy"), run.device.name());
    bench::whole_jobs(run);
    bench::filters_on_gpu(run);
    bench::banks(run);
    bench::flowgraphs(run);
    bench::delays(run);
    bench::detectors(run);
    bench::arrays_on_gpu(run);
    bench::arrays_beside_stock(run);
    bench::radar_maps(run);
    bench::passive_maps(run);
    bench::files(run);
    if (run.has_gpu() || !run.word.empty())
        bench::paced_chains(run, paced_seconds);
    if (run.reported == 0)
        throw std::invalid_argument("no figure on " + run.device.name() + " has \"" +
                                    run.word + "\" in its name");
}

} // namespace

int main(int argc, char** argv)
{
    apps::command call(
        "gpudsp_bench",
        "[WORD] [options]",
        "Prints each rate beside its ceiling and its peers, all from this run.\n"
        "\"gpudsp_bench methods\" times the filters' algorithms against each other.");
    call.operand("only", false)
        .option("device", "NAME", "cpu, cuda or cuda:N")
        .option("seconds", "N", "of each run behind a paced source (120)")
        .option("cupy", "PYTHON", "also time CuPy, with this Python")
        .option("scipy", "PYTHON", "time SciPy with this Python (python3)");
    return call.run(argc, argv, [&call] { measure(call); });
}
