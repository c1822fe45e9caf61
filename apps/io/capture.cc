// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/capture.h"
#include <nlohmann/json.hpp>
#include <spdlog/fmt/chrono.h>

namespace gr::gpudsp::io {

std::string datetime_of(double seconds, double fraction, int digits)
{
    const double scale = std::pow(10, digits), ticks = std::round(fraction * scale);
    const double carry = std::floor(ticks / scale);
    if (seconds + carry <= 0 || seconds + carry >= 0x1p33)
        return {};
    return fmt::format(
        "{:%Y-%m-%dT%H:%M:%S}{}Z",
        fmt::gmtime(static_cast<std::time_t>(seconds + carry)),
        digits > 0 ? fmt::format(".{:0{}.0f}", ticks - carry * scale, digits) : "");
}

std::string datetime_of(const std::array<int, 6>& utc, double fraction, int digits)
{
    const auto [year, month, day, hour, minute, second] = utc;
    std::tm date{ 0, minute, hour, day, month - 1, year - 1900, 0, 0, 0, 0, nullptr };
    const std::time_t seconds = timegm(&date) + second;
    // timegm carries whatever is out of range into the next field.
    if (date.tm_mon != month - 1 || date.tm_mday != day || minute > 59 || second > 60)
        return {};
    return datetime_of(static_cast<double>(seconds), fraction, digits);
}

std::string metadata_of(const std::vector<capture>& captures)
{
    auto tree = nlohmann::ordered_json::parse(
        R"({"global": {}, "captures": [], "annotations": []})");
    for (const capture& each : captures) {
        auto& entry = tree["captures"].emplace_back();
        entry["core:sample_start"] = each.start;
        if (each.centre)
            entry["core:frequency"] = *each.centre;
        if (!each.datetime.empty())
            entry["core:datetime"] = each.datetime;
        if (each.radio_index)
            entry["core:global_index"] = *each.radio_index;
    }
    return tree.dump();
}

} // namespace gr::gpudsp::io
