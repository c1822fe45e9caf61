// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <nlohmann/json.hpp>
#include <algorithm>

namespace gr::gpudsp {

/*!
 * The position that SigMF metadata gives to its file's first sample.
 *
 * That is `core:offset`. But some writers count from the file's start all the same, which
 * shows in a capture that lies before the offset.
 */
inline std::uint64_t sigmf_first_position(const nlohmann::ordered_json& metadata)
{
    using json = nlohmann::ordered_json;
    const json offset = metadata.at("global").value("core:offset", json());
    if (!offset.is_number() || offset < 0)
        return 0;
    const json captures = metadata.value("captures", json::array());
    const bool counts_from_start =
        std::any_of(captures.begin(), captures.end(), [&](const json& capture) {
            return capture.is_object() &&
                   capture.value("core:sample_start", json(0)) < offset;
        });
    return counts_from_start ? 0 : offset.get<std::uint64_t>();
}

} // namespace gr::gpudsp
