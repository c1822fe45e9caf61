// SPDX-License-Identifier: GPL-3.0-or-later

#include "bench.h"
#include "device/select.h"
#include <gnuradio/gpudsp/system_info.h>
#include <boost/program_options.hpp>
#include <array>
#include <cstdio>
#include <filesystem>
#include <iostream>

namespace {

namespace po = boost::program_options;
using namespace gr::gpudsp;

// CuPy usually lives in another Python than GNU Radio's, so it gets a process of its own.
std::map<std::string, double> measure_cupy(const std::string& python,
                                           const std::string& device)
{
    const auto script =
        std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() /
        GPUDSP_CUPY_SCRIPT;
    setenv("GPUDSP_BENCH_PYTHON", python.c_str(), 1);
    setenv("GPUDSP_BENCH_SCRIPT", script.c_str(), 1);
    setenv("GPUDSP_BENCH_DEVICE", device.c_str(), 1);
    // NOLINTNEXTLINE(cert-env33-c): a fixed command line.
    FILE* output = popen(
        R"("$GPUDSP_BENCH_PYTHON" "$GPUDSP_BENCH_SCRIPT" "$GPUDSP_BENCH_DEVICE")", "r");

    std::map<std::string, double> rates;
    for (std::array<char, 256> buffer{};
         output && std::fgets(buffer.data(), buffer.size(), output);) {
        const std::string line = buffer.data();
        if (const auto tab = line.find('\t'); tab != std::string::npos)
            rates[line.substr(0, tab)] = std::stod(line.substr(tab));
    }
    if (!output || pclose(output) != 0)
        throw std::runtime_error(python + " could not run " + script.string());
    return rates;
}

void measure(const po::variables_map& given)
{
    const auto name = given["device"].as<std::string>();
    bench::context run{ dev::select(name == "auto" ? automatic_device().device : name),
                        given["only"].as<std::string>(),
                        {} };
    std::cout << "gr-gpudsp " << version() << " on " << run.device.name();
    for (const card_info& card : query_system().cards)
        if (card.device == run.device.name())
            std::cout << ", " << card.model;
    std::cout << std::endl;

    if (run.word == "methods") {
        bench::filter_methods(run);
        return;
    }
    if (given.count("cupy") > 0 && run.has_card())
        run.cupy = measure_cupy(given["cupy"].as<std::string>(), run.device.name());
    bench::filters_on_card(run);
    bench::flowgraphs(run);
    bench::detectors(run);
    if (run.reported == 0)
        throw std::invalid_argument("no figure on " + run.device.name() + " has \"" +
                                    run.word + "\" in its name");
}

} // namespace

int main(int argc, char** argv)
{
    try {
        po::options_description options(
            "Usage: gpudsp_bench [WORD] [options]\n\n"
            "Prints each rate beside its ceiling and its peers, all from this run.\n"
            "\"gpudsp_bench methods\" times the filters' algorithms against each "
            "other.\n\nOptions");
        auto add = options.add_options();
        add("only",
            po::value<std::string>()->value_name("WORD")->default_value("", ""),
            "only figures with WORD in their name");
        add("device",
            po::value<std::string>()->value_name("NAME")->default_value("auto"),
            "cpu, cuda or cuda:N");
        add("cupy",
            po::value<std::string>()->value_name("PYTHON"),
            "also time CuPy, with this Python");
        add("help,h", "show this help");
        add("version", "show the version");
        po::variables_map given;
        po::store(po::command_line_parser(argc, argv)
                      .options(options)
                      .positional(po::positional_options_description().add("only", 1))
                      .run(),
                  given);

        if (given.count("help") > 0)
            std::cout << options;
        else if (given.count("version") > 0)
            std::cout << "gr-gpudsp " << version() << '\n';
        else
            measure(given);
        return 0;
    } catch (const std::logic_error& mistake) {
        std::cerr << "gpudsp_bench: " << mistake.what() << "; see --help\n";
        return 2;
    } catch (const std::exception& problem) {
        std::cerr << "gpudsp_bench: " << problem.what() << '\n';
        return 1;
    }
}
