// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/sigmf_log.h"
#include "arguments.h"
#include "log/output_file.h"
#include "log/sigmf_positions.h"
#include <algorithm>
#include <filesystem>
#include <fstream>

namespace gr::gpudsp {

sigmf_log::sigmf_log(std::string path, log_mode mode) : d_path(std::move(path))
{
    if (output_file(d_path, mode).size() == 0) {
        d_metadata = {
            { "global", { { "core:datatype", "cf32_le" }, { "core:version", "1.0.0" } } },
            { "captures", record::array() },
            { "annotations", record::array() }
        };
    } else {
        d_metadata = record::parse(std::ifstream(d_path), nullptr, false);
        require(d_metadata.is_object() &&
                    d_metadata.value("global", record()).is_object() &&
                    d_metadata.value("annotations", record::array()).is_array(),
                "path",
                '"' + d_path + '"',
                "hold SigMF metadata to append to");
    }

    d_first_position = sigmf_first_position(d_metadata);
    record& extensions = d_metadata["global"]["core:extensions"];
    const auto is_ours = [](const record& entry) {
        return entry.is_object() && entry.value("name", record()) == "gpudsp";
    };
    if (std::none_of(extensions.begin(), extensions.end(), is_ours))
        extensions.push_back(
            { { "name", "gpudsp" }, { "version", "1.0.0" }, { "optional", true } });
    replace_file();
}

void sigmf_log::write(const record& entry)
{
    record annotation = { { "core:sample_start", 0 } };
    for (const auto& [key, value] : entry.items()) {
        if (key == "offset" && value.is_number()) {
            annotation["core:sample_start"] = value.get<std::uint64_t>();
            annotation["core:sample_count"] = 1;
        } else if (key == "sample_start" || key == "sample_count") {
            annotation["core:" + key] = value;
        } else if (key == "freq_lower" || key == "freq_upper") {
            annotation["core:" + key + "_edge"] = value;
        } else {
            annotation["gpudsp:" + key] = value;
        }
    }
    if (record& start = annotation["core:sample_start"]; start.is_number_integer())
        start = start.get<std::uint64_t>() + d_first_position;
    d_metadata["annotations"].push_back(std::move(annotation));
    ++d_unsaved;
}

void sigmf_log::save(bool now)
{
    if (d_unsaved > 0 && (now || std::chrono::steady_clock::now() >= d_next_save))
        replace_file();
}

void sigmf_log::replace_file()
{
    using namespace std::chrono_literals;
    const auto began = std::chrono::steady_clock::now();
    d_next_save = began + 1s;

    auto& annotations = d_metadata["annotations"];
    if (annotations.is_null())
        annotations = record::array();
    const auto start = [](const record& entry) {
        return entry.value("core:sample_start", record(0));
    };
    std::stable_sort(
        annotations.begin(), annotations.end(), [&](const record& a, const record& b) {
            return start(a) < start(b);
        });

    const std::string target = std::filesystem::canonical(d_path),
                      draft = target + ".part";
    try {
        output_file(draft, log_mode::overwrite)
            .write(d_metadata.dump(2, ' ', false, record::error_handler_t::replace) +
                   '\n');
        std::filesystem::rename(draft, target);
    } catch (const std::exception&) {
        std::error_code ignored;
        std::filesystem::remove(draft, ignored);
        throw;
    }
    d_unsaved = 0;
    d_next_save +=
        10 * (std::chrono::steady_clock::now() - began); // A long file less often.
}

} // namespace gr::gpudsp
