// SPDX-License-Identifier: GPL-3.0-or-later

#include "command.h"
#include "arguments.h"
#include "log/staged_file.h"
#include <gnuradio/gpudsp/system_info.h>
#include <gnuradio/logger.h>
#include <gnuradio/prefs.h>
#include <boost/algorithm/string/predicate.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <charconv>
#include <cmath>
#include <iostream>

namespace gr::gpudsp::apps {
namespace {

constexpr unsigned help_columns = 88;

std::string quoted(const std::string& text) { return '"' + text + '"'; }

//! NaN unless all of \p text is a number.
double number_in(std::string_view text)
{
    const bool has_plus = text.size() > 1 && text[0] == '+' && text[1] != '-';
    double value = NAN;
    return std::from_chars(text.data() + has_plus, text.end(), value).ptr == text.end()
               ? value
               : NAN;
}

} // namespace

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

void command::warn(const std::string& message) const
{
    std::cerr << fmt::format("{}: warning: {}\n", d_name, message);
}

bool leaves_device_open(const command& call)
{
    const std::string preferred = prefs::singleton()->get_string("gpudsp", "device", "");
    return call.text("device", "auto") == "auto" &&
           (preferred.empty() || preferred == "auto");
}

double to_number(const std::string& flag, const std::string& text)
{
    require(std::isfinite(number_in(text)), flag, quoted(text), "be a finite number");
    return number_in(text);
}

double to_hertz(const std::string& flag, const std::string& text)
{
    static const std::map<char, double> multiples{
        { 'k', 1e3 }, { 'K', 1e3 }, { 'M', 1e6 }, { 'G', 1e9 }
    };
    const std::size_t length = text.size() - (boost::iends_with(text, "Hz") ? 2 : 0);
    const bool has_prefix = length > 0 && multiples.count(text[length - 1]) > 0;
    const double hertz = number_in(text.substr(0, length - has_prefix)) *
                         (has_prefix ? multiples.at(text[length - 1]) : 1);
    if (!std::isfinite(hertz))
        refuse(flag, quoted(text), "be a frequency such as 440, 12.5k, 56M or 2.4G");
    return hertz;
}

int to_count(const std::string& flag, const std::string& text, int minimum, int maximum)
{
    const double number = number_in(text);
    require(number >= minimum && number <= maximum && number == std::floor(number),
            flag,
            quoted(text),
            fmt::format("be a whole number from {} to {}", minimum, maximum));
    return static_cast<int>(number);
}

} // namespace gr::gpudsp::apps
