// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/sigmf_writer.h"
#include <algorithm>

namespace gr::gpudsp::io {

std::uint64_t sigmf_first_position(const json& metadata)
{
    const json offset = metadata.at("global").value("core:offset", json());
    if (!offset.is_number() || offset < 0)
        return 0;
    for (const json& capture : metadata.value("captures", json()))
        if (capture.is_object() && capture.value("core:sample_start", json(0)) < offset)
            return 0;
    return offset.get<std::uint64_t>();
}

json new_sigmf(const std::string& datatype, json origin)
{
    json& global = origin["global"];
    global["core:datatype"] = datatype;
    global["core:version"] = "1.2.0";
    for (const char* stale : { "core:sha512",
                               "core:dataset",
                               "core:trailing_bytes",
                               "core:metadata_only",
                               "core:collection",
                               "core:data_doi",
                               "core:meta_doi" })
        global.erase(stale);
    return origin;
}

void write_sigmf(staged_file& file, json metadata)
{
    for (const char* list : { "captures", "annotations" })
        if (metadata[list].is_null())
            metadata[list] = json::array();
    auto& annotations = metadata["annotations"].get_ref<json::array_t&>();
    std::stable_sort(
        annotations.begin(), annotations.end(), [](const json& a, const json& b) {
            return a.value("core:sample_start", json(0)) <
                   b.value("core:sample_start", json(0));
        });
    file.write(metadata.dump(2, ' ', false, json::error_handler_t::replace) + '\n');
    file.close();
}

} // namespace gr::gpudsp::io
