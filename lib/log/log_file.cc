// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/log_file.h"
#include "log/output_file.h"
#include <boost/algorithm/string.hpp>
#include <algorithm>
#include <fstream>
#include <mutex>

namespace gr::gpudsp {
namespace {

//! A line of JSON for each record. Several writers take turns, a message at a time.
class text_log : public log_file
{
public:
    text_log(const std::string& path, log_mode mode)
        : d_file(path, mode == log_mode::create)
    {
        if (mode != log_mode::overwrite)
            return;
        const std::lock_guard lock(d_file);
        if (d_file.size() > 0)
            d_file.check(ftruncate(d_file.descriptor(), 0));
    }

    void write(const pmt::pmt_t& message, std::size_t& written) final
    {
        const std::lock_guard lock(d_file);
        if (const std::size_t size = d_file.size(); size != d_size_left) {
            // What is appended must not join a line that a crash cut short.
            char last = '\n';
            if (size > 0 && pread(d_file.descriptor(), &last, 1, size - 1) == 1 &&
                last != '\n')
                d_file.append("\n");
            read_header();
        }
        for (const std::size_t count = count_records(message); written < count; ++written)
            write_record(record_of(message, written));
        d_size_left = d_file.size();
    }

protected:
    output_file d_file;

private:
    virtual void read_header() {}
    virtual void write_record(const record& entry)
    {
        d_file.append(entry.dump(-1, ' ', false, record::error_handler_t::replace) +
                      '\n');
    }

    std::size_t d_size_left = 0; //!< Any other size shows another writer.
};

class csv_log final : public text_log
{
public:
    using text_log::text_log;

private:
    void read_header() override
    {
        d_columns.assign(d_file.size() > 0 ? 1 : 0, "");
        std::ifstream file(d_file.path);
        bool is_quoted = false;
        for (char c = 0; !d_columns.empty() && file.get(c);) {
            if (c == '"' && is_quoted && file.peek() == '"')
                d_columns.back() += static_cast<char>(file.get());
            else if (c == '"')
                is_quoted = !is_quoted;
            else if (!is_quoted && (c == '\r' || c == '\n'))
                break;
            else if (!is_quoted && c == ',')
                d_columns.emplace_back();
            else
                d_columns.back() += c;
            if (d_columns.front() == "\xEF\xBB\xBF") // A spreadsheet's byte order mark.
                d_columns.front().clear();
        }
        for (std::string& name : d_columns)
            name = cell_of(name);
    }

    void write_record(const record& entry) override
    {
        if (d_columns.empty())
            write_header(entry);
        std::vector<std::string> cells(d_columns.size());
        std::vector<std::string> unknown;
        for (const auto& [key, value] : entry.items()) {
            const auto column =
                std::find(d_columns.begin(), d_columns.end(), cell_of(key));
            if (column == d_columns.end())
                unknown.push_back(key);
            else
                cells[column - d_columns.begin()] = text_of(value);
        }

        // Frame tags can add keys. A record that fills few columns is of another kind.
        if (!unknown.empty()) {
            const auto problem =
                fmt::format("{} has no column \"{}\"", d_file.path, unknown.front());
            if (2 * (entry.size() - unknown.size()) <= d_columns.size())
                throw std::runtime_error(problem + "; a log is for one kind of message");
            if (!std::exchange(d_has_warned, true))
                gr::logger("gpudsp_detection_log")
                    .warn("{}, so that value is left out; .jsonl would keep it", problem);
        }
        d_file.append(boost::join(cells, ",") + '\n');
    }

    // A stream's time may become known only later.
    void write_header(const record& first)
    {
        std::vector<std::string> names;
        for (const auto& item : first.items())
            names.push_back(cell_of(item.key()));
        if (!first.contains("rx_time"))
            names.emplace_back("rx_time");
        d_file.append(boost::join(names, ",") + '\n');
        d_columns = names;
    }

    // An apostrophe keeps a spreadsheet from evaluating the text, as quotes do not.
    static std::string cell_of(std::string text)
    {
        if (const auto first = text.find_first_not_of(" \t\r\n");
            first != std::string::npos && first == text.find_first_of("=+-@"))
            text.insert(0, 1, '\'');
        if (text.find_first_of(",;\t\"\r\n") == std::string::npos)
            return text;
        return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
    }

    static std::string text_of(const record& value)
    {
        if (value.is_string())
            return cell_of(value.get<std::string>());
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

    std::vector<std::string> d_columns; //!< As cells.
    bool d_has_warned = false;
};

} // namespace

std::unique_ptr<log_file>
log_file::open(const std::string& path, log_mode mode, double samp_rate)
{
    if (!std::isfinite(samp_rate) || samp_rate < 0)
        refuse("samp_rate", samp_rate, "be positive, or 0");
    require(path.find('\0') == std::string::npos, "path", "cut by a NUL", "hold none");
    if (boost::iends_with(path, ".csv"))
        return std::make_unique<csv_log>(path, mode);
    if (boost::iends_with(path, ".jsonl"))
        return std::make_unique<text_log>(path, mode);
    if (boost::iends_with(path, ".sigmf-meta"))
        return open_sigmf_log(path, mode, samp_rate);
    refuse("path", '"' + path + '"', "end in .csv, .jsonl or .sigmf-meta");
}

} // namespace gr::gpudsp
