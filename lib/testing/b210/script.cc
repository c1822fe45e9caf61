// SPDX-License-Identifier: GPL-3.0-or-later

#include "script.h"
#include <uhd/exception.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace b210 {
namespace {

using numbers = std::vector<double>;

std::vector<numbers> list_of(const uhd::device_addr_t& address, const std::string& key)
{
    std::vector<numbers> entries;
    std::istringstream list(address.get(key, ""));
    for (std::string entry, field; std::getline(list, entry, '/');) {
        entries.emplace_back();
        for (std::istringstream fields(entry); std::getline(fields, field, ':');)
            entries.back().push_back(std::stod(field));
    }
    return entries;
}

std::int64_t whole(const numbers& entry, std::size_t index)
{
    return std::llround(entry.at(index));
}

std::vector<script::span> spans_of(const uhd::device_addr_t& address, const char* key)
{
    std::vector<script::span> spans;
    for (const numbers& entry : list_of(address, key))
        spans.push_back({ whole(entry, 0), whole(entry, 0) + whole(entry, 1) });
    return spans;
}

std::vector<sample> read_recording(const std::string& path)
{
    std::vector<sample> samples(std::filesystem::file_size(path) / sizeof(sample));
    if (!std::ifstream(path, std::ios::binary)
             .read(reinterpret_cast<char*>(samples.data()),
                   static_cast<std::streamsize>(samples.size() * sizeof(sample))))
        throw uhd::io_error("cannot read " + path);
    return samples;
}

} // namespace

script::script(const uhd::device_addr_t& address)
    : noise(address.cast<float>("noise", 0)),
      overflows(spans_of(address, "overflows")),
      underflows(spans_of(address, "underflows")),
      in_flight(address.cast<std::int64_t>("in_flight", 0)),
      late_starts(address.cast<std::int64_t>("late_starts", 0)),
      send_frames(address.cast<std::int64_t>("num_send_frames", 16)),
      report(address.get("report", ""))
{
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const std::string number = std::to_string(channel);
        if (address.has_key("file" + number))
            recordings[channel] = read_recording(address["file" + number]);
        for (numbers entry : list_of(address, "tones" + number)) {
            if (entry.size() == 2)
                entry.insert(entry.end(), { 0, 1e18, 1e18 });
            tones[channel].push_back({ entry.at(0),
                                       entry.at(1),
                                       whole(entry, 2),
                                       whole(entry, 3),
                                       whole(entry, 4) });
        }
    }
    for (const numbers& entry : list_of(address, "echoes"))
        echoes.push_back({ whole(entry, 0), entry.at(1), entry.at(2) });
}

} // namespace b210
