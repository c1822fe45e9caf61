// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "io/containers.h"
#include "io/raw/raw_recording.h"
#include "log/sigmf_writer.h"
#include <boost/algorithm/string/case_conv.hpp>
#include <nlohmann/json.hpp>
#include <filesystem>

namespace gr::gpudsp::io {
namespace {

using json = nlohmann::ordered_json;

//! A metadata file in which all that we read or update has the type that SigMF demands.
class metadata
{
public:
    metadata(const std::string& path, const std::string& text) : d_file(path)
    {
        try {
            d_tree = json::parse(text, [this](int depth, json::parse_event_t, json&) {
                if (depth > deepest)
                    d_file.fail("its JSON is nested too deeply");
                return true;
            });
        } catch (const json::exception& problem) {
            const std::string cause = problem.what();
            d_file.fail("it is not JSON: " + cause.substr(cause.find("] ") + 2));
        }
        if (!d_tree.is_object() || !d_tree["global"].is_object())
            d_file.fail("it has no \"global\" object, so it is not SigMF metadata");
        check_numbers(d_tree["global"]);
        for (const std::string list : { "captures", "annotations" }) {
            json& entries = d_tree[list];
            if (entries.is_null())
                entries = json::array();
            if (!entries.is_array())
                d_file.fail("its \"" + list + "\" are not an array");
            for (json& entry : entries)
                check_numbers(entry);
        }
        count_from_offset();
    }

    const json& global() const { return d_tree["global"]; }
    const json& captures() const { return d_tree["captures"]; }
    std::string text() const { return d_tree.dump(); }
    [[noreturn]] void fail(const std::string& cause) const { d_file.fail(cause); }

    //! Annotations stay on their signals.
    void retune(double centre)
    {
        if (captures().empty())
            d_tree["captures"].push_back(
                { { "core:sample_start", global().value("core:offset", json(0)) } });
        const double change = centre - captures()[0].value("core:frequency", 0.0);
        for (json& capture : d_tree["captures"])
            capture["core:frequency"] = centre;
        for (json& annotation : d_tree["annotations"])
            for (const char* edge : { "core:freq_lower_edge", "core:freq_upper_edge" })
                if (annotation.contains(edge))
                    annotation[edge] = annotation[edge].get<double>() + change;
    }

private:
    static constexpr int deepest = 200; // Copying and printing recurse.

    //! So that all who read the metadata find its positions of one kind.
    void count_from_offset()
    {
        const std::uint64_t offset = global().value("core:offset", std::uint64_t{ 0 });
        const std::uint64_t change = offset - sigmf_first_position(d_tree);
        if (change == 0)
            return;
        for (const char* list : { "captures", "annotations" })
            for (json& entry : d_tree[list])
                entry["core:sample_start"] =
                    entry.value("core:sample_start", std::uint64_t{ 0 }) + change;
    }

    void check_numbers(json& object) const
    {
        if (!object.is_object())
            fail("it lists " + object.dump() + " where an object belongs");
        for (auto entry = object.begin(); entry != object.end();) {
            const bool is_unknown =
                entry->is_null() && entry.key().rfind("core:", 0) == 0;
            entry = is_unknown ? object.erase(entry) : std::next(entry);
        }
        for (const char* key : { "core:sample_rate",
                                 "core:frequency",
                                 "core:freq_lower_edge",
                                 "core:freq_upper_edge" })
            if (object.contains(key) && !object[key].is_number())
                fail(fmt::format(
                    "{} is {}, but must be a number", key, object[key].dump()));
        for (const char* key : { "core:num_channels",
                                 "core:offset",
                                 "core:trailing_bytes",
                                 "core:header_bytes",
                                 "core:global_index",
                                 "core:sample_start",
                                 "core:sample_count" })
            if (object.contains(key))
                object[key] = to_count(key, object[key]);
    }

    // Some writers put 1000.0 for 1000.
    std::uint64_t to_count(const char* key, const json& value) const
    {
        const double number = value.is_number() ? value.get<double>() : -1;
        if (number < 0 || number >= 0x1p63 || number != std::floor(number))
            fail(fmt::format("{} is {}, but must be a count", key, value.dump()));
        return value.get<std::uint64_t>();
    }

    input_file d_file;
    json d_tree;
};

std::uint64_t count_in(const json& object, const char* key)
{
    return object.value(key, std::uint64_t{ 0 });
}

sample_format format_of(const metadata& meta)
{
    const json name = meta.global().value("core:datatype", json());
    const auto format =
        name.is_string() ? sample_format::named(name.get<std::string>()) : std::nullopt;
    if (!format)
        meta.fail("core:datatype is " + name.dump() +
                  ", which is not one of SigMF's, such as cf32_le or ri16_be");
    return *format;
}

void check_extensions(const json& global,
                      const std::string& path,
                      const warning_sink& warn)
{
    for (const json& extension : global.value("core:extensions", json::array()))
        if (extension.is_object() && extension.value("optional", json()) == false &&
            extension.value("name", json()) != "gpudsp")
            warn(fmt::format("{}: it requires the extension {}, which is not known here; "
                             "its samples may be misread",
                             path,
                             extension.value("name", json()).dump()));
}

// A capture's header lies just before its first sample.
std::vector<raw_recording::stretch>
stretches_of(const metadata& meta, const input_file& data, std::uint64_t frame_bytes)
{
    const std::uint64_t trailing = count_in(meta.global(), "core:trailing_bytes");
    if (data.size() < trailing)
        data.fail("it is shorter than its core:trailing_bytes");
    const std::uint64_t end = data.size().value_or(0) - trailing;

    std::vector<raw_recording::stretch> stretches;
    const std::uint64_t offset = count_in(meta.global(), "core:offset");
    std::uint64_t byte = 0, frame = 0;
    for (const json& capture : meta.captures()) {
        const std::uint64_t header = count_in(capture, "core:header_bytes");
        const std::uint64_t start = count_in(capture, "core:sample_start") - offset;
        if (header == 0)
            continue;
        if (start < frame)
            meta.fail("its captures are not in the order of core:sample_start");
        if (start - frame > (end - byte) / frame_bytes ||
            header > end - byte - (start - frame) * frame_bytes)
            data.fail(fmt::format("it ends before the capture at sample {}", start));
        stretches.push_back({ byte, (start - frame) * frame_bytes });
        byte += stretches.back().bytes + header;
        frame = start;
    }
    stretches.push_back({ byte, end - byte });
    return stretches;
}

} // namespace

sigmf_paths sigmf_paths::of(const std::string& path)
{
    const std::string extension = extension_of(path);
    if (extension != ".sigmf-meta" && extension != ".sigmf-data")
        throw std::runtime_error(
            path + ": name a recording's .sigmf-meta or .sigmf-data "
                   "file; archives are only read, and collections not at all");
    const auto sibling = [&](std::string ending) {
        if (std::isupper(path.back()))
            boost::to_upper(ending);
        return path.substr(0, path.size() - ending.size()) + ending;
    };
    return extension == ".sigmf-meta" ? sigmf_paths{ path, sibling("data") }
                                      : sigmf_paths{ sibling("meta"), path };
}

std::unique_ptr<recording> open_sigmf(const std::string& path,
                                      std::optional<double> centre,
                                      const warning_sink& warn)
{
    const bool is_archive = is_sigmf_archive(path);
    auto [name, text] =
        is_archive ? archived_metadata(path) : std::pair(path, std::string());
    sigmf_paths paths = sigmf_paths::of(name);
    if (!is_archive) {
        const input_file file(paths.metadata);
        text = file.read_at(0, file.size().value_or(0));
    }
    metadata meta(is_archive ? path : paths.metadata, text);
    if (centre)
        meta.retune(*centre);
    const sample_format format = format_of(meta);
    const json& global = meta.global();
    const auto channels = global.value("core:num_channels", std::uint64_t{ 1 });
    if (channels < 1 || channels > max_file_channels)
        meta.fail(fmt::format("core:num_channels is {}, but must be from 1 to {}",
                              channels,
                              max_file_channels));
    const double rate = global.value("core:sample_rate", 0.0);
    if (rate < 0)
        meta.fail(fmt::format("core:sample_rate is {}, but must be positive", rate));

    if (const json dataset = global.value("core:dataset", json()); dataset.is_string())
        paths.data = std::filesystem::path(name).replace_filename(
            std::filesystem::path(dataset.get<std::string>()).filename());
    std::error_code absent;
    if (!is_archive && !std::filesystem::is_regular_file(paths.data, absent))
        meta.fail("its samples are missing: there is no file " + paths.data);

    check_extensions(global, path, warn);
    auto data = is_archive ? open_archived(path, paths.data)
                           : std::make_unique<input_file>(paths.data);
    auto stretches = stretches_of(meta, *data, channels * format.bytes());
    auto opened = std::make_unique<raw_recording>(
        std::move(data), format, channels, std::move(stretches), warn);
    opened->layout.rate = rate;
    if (!is_archive)
        opened->origin.paths = { paths.metadata, paths.data };
    opened->origin.sigmf_metadata = meta.text();
    return opened;
}

} // namespace gr::gpudsp::io
