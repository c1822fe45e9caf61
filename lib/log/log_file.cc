// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/log_file.h"
#include "arguments.h"
#include "log/output_file.h"
#include "log/sigmf_log.h"
#include <boost/algorithm/string/predicate.hpp>
#include <algorithm>
#include <fstream>
#include <sstream>

namespace gr::gpudsp {
namespace {

class jsonl_log final : public log_file
{
public:
    jsonl_log(const std::string& path, log_mode mode) : d_file(path, mode)
    {
        d_file.end_last_line();
    }

    void write(const record& entry) override
    {
        d_file.write(entry.dump(-1, ' ', false, record::error_handler_t::replace) + '\n');
    }

private:
    output_file d_file;
};

class csv_log final : public log_file
{
public:
    csv_log(const std::string& path, log_mode mode) : d_file(path, mode)
    {
        std::string header;
        if (d_file.size() > 0)
            std::getline(std::ifstream(path), header);
        std::istringstream names(header.substr(0, header.find('\r')));
        for (std::string name; std::getline(names, name, ',');)
            d_columns.push_back(name);
        d_file.end_last_line();
    }

    void write(const record& entry) override
    {
        if (d_columns.empty())
            write_header(entry);
        std::vector<std::string> cells(d_columns.size());
        std::vector<std::string> unknown;
        for (const auto& [key, value] : entry.items()) {
            const auto column =
                std::find(d_columns.begin(), d_columns.end(), quoted(key));
            if (column == d_columns.end())
                unknown.push_back(key);
            else
                cells[column - d_columns.begin()] = text_of(value);
        }

        // Frame tags can add keys. A record that fills few columns is of another kind.
        if (!unknown.empty()) {
            const auto problem =
                fmt::format("{} has no column \"{}\"", d_file.path(), unknown.front());
            if (2 * (entry.size() - unknown.size()) <= d_columns.size())
                throw std::runtime_error(problem + "; a log is for one kind of message");
            if (!std::exchange(d_has_warned, true))
                gr::logger("gpudsp_detection_log")
                    .warn("{}, so that value is left out; .jsonl would keep it", problem);
        }
        write_line(cells);
    }

private:
    // A stream's time may become known only later.
    void write_header(const record& first)
    {
        std::vector<std::string> names;
        for (const auto& item : first.items())
            names.push_back(quoted(item.key()));
        if (!first.contains("rx_time"))
            names.emplace_back("rx_time");
        write_line(names);
        d_columns = names;
    }

    void write_line(const std::vector<std::string>& cells)
    {
        std::string line;
        for (const std::string& cell : cells)
            line += cell + ',';
        line.back() = '\n';
        d_file.write(line);
    }

    static std::string quoted(const std::string& text)
    {
        if (text.find_first_of(",\"\r\n") == std::string::npos)
            return text;
        std::string result = "\"";
        for (const char c : text)
            result.append(c == '"' ? 2 : 1, c);
        return result + '"';
    }

    static std::string text_of(const record& value)
    {
        if (value.is_string())
            return quoted(value.get<std::string>());
        if (value.is_number_float())
            return fmt::format("{}", value.get<double>());
        if (!value.is_array())
            return value.dump();
        const auto whole = value[0].get<std::uint64_t>();
        const long long nanoseconds = std::llround(value[1].get<double>() * 1e9);
        if (nanoseconds < 0)
            return fmt::format("{:.9f}", value[1].get<double>());
        return fmt::format(
            "{}.{:09}", whole + nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000);
    }

    output_file d_file;
    std::vector<std::string> d_columns;
    bool d_has_warned = false;
};

} // namespace

std::unique_ptr<log_file> log_file::open(const std::string& path, log_mode mode)
{
    require(path.find('\0') == std::string::npos, "path", "cut by a NUL", "hold none");
    if (boost::iends_with(path, ".csv"))
        return std::make_unique<csv_log>(path, mode);
    if (boost::iends_with(path, ".jsonl"))
        return std::make_unique<jsonl_log>(path, mode);
    require(boost::iends_with(path, ".sigmf-meta"),
            "path",
            '"' + path + '"',
            "end in .csv, .jsonl or .sigmf-meta");
    return std::make_unique<sigmf_log>(path, mode);
}

} // namespace gr::gpudsp
