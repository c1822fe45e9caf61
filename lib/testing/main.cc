// SPDX-License-Identifier: GPL-3.0-or-later

// Runs the CppUnit suite named on the command line, on the preferred device.

#include <gnuradio/gpudsp/device.h>
#include <cppunit/extensions/TestFactoryRegistry.h>
#include <cppunit/ui/text/TestRunner.h>
#include <cstdlib>
#include <iostream>

int main(int argc, char** argv)
{
    constexpr int skipped = 77;
    try {
        gr::gpudsp::dev::select("auto");
    } catch (const std::runtime_error& problem) {
        std::cout << problem.what() << '\n';
        const char* required = std::getenv("GPUDSP_REQUIRE_GPU");
        return required && std::string(required) == "1" ? EXIT_FAILURE : skipped;
    }

    CppUnit::TextTestRunner runner;
    runner.addTest(CppUnit::TestFactoryRegistry::getRegistry().makeTest());
    const std::string suite = argc > 1 ? std::string("gr::gpudsp::") + argv[1] : "";
    return runner.run(suite, false) ? EXIT_SUCCESS : EXIT_FAILURE;
}
