// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/log_file.h"
#include "log/output_file.h"
#include <boost/algorithm/string.hpp>
#include <algorithm>
#include <fstream>
#include <mutex>

namespace gr::gpudsp {
namespace {

// An apostrophe keeps a spreadsheet from evaluating the text, as quotes do not.
std::string cell_of(std::string text)
{
    if (const auto first = text.find_first_not_of(" \t\r\n");
        first != std::string::npos && first == text.find_first_of("=+-@"))
        text.insert(0, 1, '\'');
    if (text.find_first_of(",;\t\"\r\n") == std::string::npos)
        return text;
    return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string text_of(const record& value)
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

//! The names in a CSV file's first row, as cell_of() would write them.
std::vector<std::string> columns_in(std::ifstream file)
{
    std::vector<std::string> names(1);
    bool is_quoted = false;
    for (char c = 0; file.get(c) && (is_quoted || (c != '\r' && c != '\n'));) {
        is_quoted ^= c == '"';
        if (c == ',' && !is_quoted)
            names.emplace_back();
        else if (c != '"' || (!is_quoted && file.peek() == '"'))
            names.back() += c;
    }
    boost::erase_first(names[0], "\xEF\xBB\xBF"); // A spreadsheet's byte order mark.
    std::transform(names.begin(), names.end(), names.begin(), cell_of);
    return names;
}

//! A line of CSV or JSON for each record. Writers take turns, a message at a time.
class text_log final : public log_file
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

    void write(const pmt::pmt_t& message, std::size_t& written) override
    {
        const std::lock_guard lock(d_file);
        if (const std::size_t size = d_file.size(); size != d_size_left) {
            // What is appended must not join a line that a crash cut short.
            char last = '\n';
            if (size > 0 && pread(d_file.descriptor(), &last, 1, size - 1) == 1 &&
                last != '\n')
                d_file.append("\n");
            d_columns.clear();
            if (d_is_csv && size > 0)
                d_columns = columns_in(std::ifstream(d_file.path));
        }
        for (const auto count = count_records(message); written < count; ++written) {
            const record entry = record_of(message, written);
            d_file.append((d_is_csv ? csv_row(entry) : json_line(entry)) + '\n');
        }
        d_size_left = d_file.size();
    }

private:
    std::string csv_row(const record& entry)
    {
        if (d_columns.empty())
            write_header(entry);
        std::vector<std::string> cells(d_columns.size()), unknown;
        for (const auto& [key, value] : entry.items()) {
            const auto at = std::find(d_columns.begin(), d_columns.end(), cell_of(key));
            if (at == d_columns.end())
                unknown.push_back(key);
            else
                cells[at - d_columns.begin()] = text_of(value);
        }

        // Frame tags can add keys. A record that fills few columns is of another kind.
        if (!unknown.empty()) {
            const auto problem = d_file.path + " has no column \"" + unknown[0] + '"';
            if (2 * (entry.size() - unknown.size()) <= d_columns.size())
                throw std::runtime_error(problem + "; a log is for one kind of message");
            if (!std::exchange(d_has_warned, true))
                gr::logger("gpudsp_detection_log")
                    .warn("{}, so that value is left out; .jsonl would keep it", problem);
        }
        return boost::join(cells, ",");
    }

    void write_header(record first)
    {
        first.emplace("rx_time", 0); // A stream's time may become known only later.
        std::vector<std::string> names;
        for (const auto& item : first.items())
            names.push_back(cell_of(item.key()));
        d_file.append(boost::join(names, ",") + '\n');
        d_columns = names;
    }

    output_file d_file;
    const bool d_is_csv = boost::iends_with(d_file.path, ".csv");
    std::size_t d_size_left = 0;        //!< Any other size shows another writer.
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
    if (boost::iends_with(path, ".csv") || boost::iends_with(path, ".jsonl"))
        return std::make_unique<text_log>(path, mode);
    if (boost::iends_with(path, ".sigmf-meta"))
        return open_sigmf_log(path, mode, samp_rate);
    refuse("path", '"' + path + '"', "end in .csv, .jsonl or .sigmf-meta");
}

} // namespace gr::gpudsp
