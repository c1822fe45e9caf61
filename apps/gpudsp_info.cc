// SPDX-License-Identifier: GPL-3.0-or-later

// Says how the module was built, which GPUs it sees, and which device "auto" takes.

#include "command.h"
#include <gnuradio/constants.h>
#include <gnuradio/gpudsp/system_info.h>
#include <iostream>

namespace {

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

    if (info.gpus.empty())
        std::cout << "no GPU: " << info.problem << '\n';
    for (const auto& gpu : info.gpus)
        std::cout << gpu.device << ": " << gpu.model << ", sm_" << gpu.architecture
                  << ", " << (gpu.memory >> 20) << " MiB, "
                  << (gpu.problem.empty() ? "usable" : "not usable: " + gpu.problem)
                  << '\n';

    const auto choice = gr::gpudsp::automatic_device();
    std::cout << "\"auto\" is " << choice.device << ": " << choice.reason << '\n';
}

} // namespace

int main(int argc, char** argv)
{
    return gr::gpudsp::apps::command(
               "gpudsp_info",
               "",
               "Shows how gr-gpudsp was built, and the devices that it can use.")
        .run(argc, argv, print_report);
}
