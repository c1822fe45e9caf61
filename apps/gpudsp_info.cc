// SPDX-License-Identifier: GPL-3.0-or-later

// Says how the module was built, which cards it sees, and which device "auto" takes.

#include <gnuradio/constants.h>
#include <gnuradio/gpudsp/system_info.h>
#include <boost/program_options.hpp>
#include <iostream>

namespace {

namespace po = boost::program_options;

void print_report()
{
    const gr::gpudsp::system_info info = gr::gpudsp::query_system();
    std::cout << "gr-gpudsp " << gr::gpudsp::version() << ", on GNU Radio "
              << gr::version() << '\n';
    if (!info.cuda_version.empty())
        std::cout << "built with CUDA " << info.cuda_version << " for "
                  << info.cuda_architectures << '\n';
    if (!info.driver_version.empty())
        std::cout << "the driver runs CUDA " << info.driver_version << '\n';

    if (info.cards.empty())
        std::cout << "no card: " << info.problem << '\n';
    for (const auto& card : info.cards)
        std::cout << card.device << ": " << card.model << ", sm_" << card.architecture
                  << ", " << (card.memory >> 20) << " MiB, "
                  << (card.problem.empty() ? "usable" : "not usable: " + card.problem)
                  << '\n';

    const auto choice = gr::gpudsp::automatic_device();
    std::cout << "\"auto\" is " << choice.device << ": " << choice.reason << '\n';
}

} // namespace

int main(int argc, char** argv)
{
    try {
        po::options_description options(
            "Usage: gpudsp_info\n\nShows how gr-gpudsp was built, and the devices that "
            "it can use.\n\nOptions");
        options.add_options()("help,h", "show this help")("version", "show the version");
        po::variables_map given;
        po::store(
            po::command_line_parser(argc, argv).options(options).positional({}).run(),
            given);

        if (given.count("help") > 0)
            std::cout << options;
        else if (given.count("version") > 0)
            std::cout << "gr-gpudsp " << gr::gpudsp::version() << '\n';
        else
            print_report();
        return 0;
    } catch (const po::error& mistake) {
        std::cerr << "gpudsp_info: " << mistake.what() << "; see --help\n";
        return 2;
    } catch (const std::exception& problem) {
        std::cerr << "gpudsp_info: " << problem.what() << '\n';
        return 1;
    }
}
