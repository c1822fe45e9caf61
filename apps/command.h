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

    //! One line on standard error.
    void warn(const std::string& message) const;

private:
    const std::string d_name;
    po::options_description d_options, d_operands;
    po::positional_options_description d_positions;
    std::vector<std::string> d_required;
    po::variables_map d_given;
};

//! Roughly, for choosing the device that finishes first.
constexpr double gpu_start_seconds = 0.5;

//! Whether neither --device nor the preference `[gpudsp] device` names a device.
bool leaves_device_open(const command& call);

// These throw std::invalid_argument, naming \p flag, unless all of the text is a value.

double to_number(const std::string& flag, const std::string& text);
//! Takes k, M or G after the number, and then Hz.
double to_hertz(const std::string& flag, const std::string& text);
int to_count(const std::string& flag, const std::string& text, int minimum, int maximum);

} // namespace gr::gpudsp::apps
