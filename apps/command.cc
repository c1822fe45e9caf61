// SPDX-License-Identifier: GPL-3.0-or-later

#include "command.h"
#include "log/open_file.h"
#include <gnuradio/gpudsp/system_info.h>
#include <gnuradio/logger.h>
#include <boost/lexical_cast.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <iostream>

namespace gr::gpudsp::apps {

constexpr unsigned help_columns = 88;

static double number_in(const std::string& text)
{
    double value = NAN;
    return boost::conversion::try_lexical_convert(text, value) ? value : NAN;
}

command::command(std::string name, const std::string& usage, const std::string& summary)
    : d_name(std::move(name)),
      d_options(fmt::format("Usage: {} {}\n\n{}\n\nOptions", d_name, usage, summary),
                help_columns)
{
    // Standard output is for results, and GNU Radio's log goes there by default.
    logging& log = logging::singleton();
    log.set_default_level(log_level::warn);
    std::static_pointer_cast<spdlog::sinks::dist_sink_mt>(log.default_backend())
        ->set_sinks({ std::make_shared<spdlog::sinks::stderr_sink_mt>() });
    log.default_backend()->set_pattern(d_name + ": %l: %v");
}

command& command::operand(const std::string& name, bool is_required)
{
    d_operands.add_options()(name.c_str(), po::value<std::string>());
    d_positions.add(name.c_str(), 1);
    if (is_required)
        d_required.push_back(name);
    return *this;
}

command& command::option(const char* name, const char* value, const char* help)
{
    d_options.add_options()(name, po::value<std::string>()->value_name(value), help);
    return *this;
}

command& command::flag(const char* name, const char* help)
{
    d_options.add_options()(name, help);
    return *this;
}

int command::run(int argc, char** argv, const std::function<void()>& job)
{
    try {
        flag("help,h", "show this help").flag("version", "show the version");
        // An abbreviation would stop working as soon as a new option shared it.
        const int style = po::command_line_style::default_style &
                          ~po::command_line_style::allow_guessing;
        po::store(po::command_line_parser(argc, argv)
                      .options(po::options_description().add(d_options).add(d_operands))
                      .positional(d_positions)
                      .style(style)
                      .run(),
                  d_given);

        if (has("help")) {
            std::cout << d_options;
        } else if (has("version")) {
            std::cout << "gr-gpudsp " << version() << '\n';
        } else {
            for (const std::string& name : d_required)
                if (!has(name))
                    throw std::invalid_argument(name + " is missing");
            job();
        }
        if (!std::cout.flush())
            throw std::runtime_error("cannot write to standard output");
        return 0;
    } catch (const io::reader_left&) {
        return 0; // It has all that it wanted.
    } catch (const std::logic_error& mistake) {
        std::cerr << d_name << ": " << mistake.what() << "; see --help\n";
        return 2;
    } catch (const std::bad_alloc&) {
        std::cerr << d_name << ": out of memory\n";
        return 1;
    } catch (const std::exception& problem) {
        std::cerr << d_name << ": " << problem.what() << '\n';
        return 1;
    }
}

std::string command::text(const std::string& name, const std::string& otherwise) const
{
    return has(name) ? d_given[name].as<std::string>() : otherwise;
}

double command::number(const std::string& name) const
{
    const double value = number_in(text(name));
    if (!std::isfinite(value))
        refuse("--" + name, '"' + text(name) + '"', "be a finite number");
    return value;
}

int command::count(const std::string& name, int maximum, int otherwise) const
{
    const double value = has(name) ? number_in(text(name)) : otherwise;
    const auto rule = fmt::format("be a whole number from 1 to {}", maximum);
    if (has(name) && (value < 1 || value > maximum || value != std::floor(value)))
        refuse("--" + name, '"' + text(name) + '"', rule);
    return static_cast<int>(value);
}

} // namespace gr::gpudsp::apps
