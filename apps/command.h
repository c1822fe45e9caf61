// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What all commands share: options, messages and the exit status.

#include <boost/program_options.hpp>
#include <functional>
#include <string>
#include <vector>

namespace gr::gpudsp::apps {

namespace po = boost::program_options;

class command
{
public:
    //! Sends GNU Radio's log to standard error, so make it before any block or kernel.
    command(std::string name, const std::string& usage, const std::string& summary);

    //! An argument without a flag, in this order; a string under \p name.
    command& operand(const std::string& name, bool is_required = true);
    //! `--name VALUE`, as a string.
    command& option(const char* name, const char* value, const char* help);
    command& flag(const char* name, const char* help);

    /*!
     * Answers --help and --version, or else calls \p job. Returns the exit status: 2 if
     * the call is wrong or the job throws std::invalid_argument, 1 for other failures.
     * It is no failure that the reader of a pipe has left.
     */
    int run(int argc, char** argv, const std::function<void()>& job);

    bool has(const std::string& name) const { return d_given.count(name) > 0; }
    std::string text(const std::string& name, const std::string& otherwise = {}) const;

    // These throw std::invalid_argument, unless all of the option's text is such a value.
    double number(const std::string& name) const;
    int count(const std::string& name, int maximum, int otherwise = 0) const;

private:
    const std::string d_name;
    po::options_description d_options, d_operands;
    po::positional_options_description d_positions;
    std::vector<std::string> d_required;
    po::variables_map d_given;
};

} // namespace gr::gpudsp::apps
