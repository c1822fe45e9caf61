// SPDX-License-Identifier: GPL-3.0-or-later

#include "integers.h"
#include "io/containers.h"
#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>

namespace gr::gpudsp::io {
namespace {

constexpr int deepest = 200; // Of JSON, as copying and printing recurse.
constexpr const char* sample_start = "core:sample_start";
constexpr const char* sample_count = "core:sample_count";

void check_numbers(json& object, const input_file& file)
{
    if (!object.is_object())
        file.fail("it lists {} where an object belongs", object.dump());
    for (auto entry = object.begin(); entry != object.end();) {
        const bool is_unknown = entry->is_null() && entry.key().rfind("core:", 0) == 0;
        entry = is_unknown ? object.erase(entry) : std::next(entry);
    }
    for (const char* key : { "core:sample_rate",
                             "core:frequency",
                             "core:freq_lower_edge",
                             "core:freq_upper_edge" })
        if (object.contains(key) && !object[key].is_number())
            file.fail("{} is {}, but must be a number", key, object[key].dump());
    for (const char* key : { "core:num_channels",
                             "core:offset",
                             "core:trailing_bytes",
                             "core:header_bytes",
                             "core:global_index",
                             sample_start,
                             sample_count }) {
        if (!object.contains(key))
            continue;
        json& value = object[key];
        const double number = value.is_number() ? value.get<double>() : -1;
        if (number < 0 || number >= 0x1p63 || number != std::floor(number))
            file.fail("{} is {}, but must be a count", key, value.dump());
        value = value.get<std::uint64_t>(); // Some writers put 1000.0 for 1000.
    }
}

std::uint64_t count_in(const json& object, const char* key)
{
    return object.value(key, std::uint64_t{ 0 });
}

void add_to(json& object, const char* key, double hertz)
{
    if (object.contains(key) && hertz != 0)
        object[key] = object[key].get<double>() + hertz;
}

void move_annotations(json& metadata, double hertz)
{
    for (json& annotation : metadata["annotations"])
        for (const char* edge : { "core:freq_lower_edge", "core:freq_upper_edge" })
            add_to(annotation, edge, hertz);
}

//! All that we read or update then has the type that SigMF demands.
json parse_metadata(const std::string& text, const input_file& file)
{
    json tree;
    try {
        tree = json::parse(text, [&](int depth, json::parse_event_t, json&) {
            if (depth > deepest)
                file.fail("its JSON is nested too deeply");
            return true;
        });
    } catch (const json::exception& problem) {
        const std::string cause = problem.what();
        file.fail("it is not JSON: {}", cause.substr(cause.find("] ") + 2));
    }
    if (!tree.is_object() || !tree["global"].is_object())
        file.fail("it has no \"global\" object, so it is not SigMF metadata");
    check_numbers(tree["global"], file);
    for (const std::string list : { "captures", "annotations" }) {
        if (!tree[list].is_null() && !tree[list].is_array())
            file.fail("its \"{}\" are not an array", list);
        for (json& entry : tree[list])
            check_numbers(entry, file);
    }

    // All who read the metadata find a capture, and positions that count from the offset.
    const std::uint64_t offset = count_in(tree["global"], "core:offset");
    const std::uint64_t change = offset - sigmf_first_position(tree);
    for (const char* list : { "captures", "annotations" })
        for (json& entry : tree[list])
            entry[sample_start] = count_in(entry, sample_start) + change;
    if (tree["captures"].empty())
        tree["captures"].push_back({ { sample_start, offset } });
    return tree;
}

// A capture's header lies just before its first sample.
std::vector<stretch> stretches_of(const json& tree,
                                  const input_file& meta,
                                  const input_file& data,
                                  std::uint64_t frame_bytes)
{
    const std::uint64_t trailing = count_in(tree["global"], "core:trailing_bytes");
    if (data.size() < trailing)
        data.fail("it is shorter than its core:trailing_bytes");
    const std::uint64_t end = data.size().value_or(0) - trailing;

    std::vector<stretch> stretches;
    const std::uint64_t offset = count_in(tree["global"], "core:offset");
    std::uint64_t byte = 0, frame = 0;
    for (const json& capture : tree["captures"]) {
        const std::uint64_t header = count_in(capture, "core:header_bytes");
        const std::uint64_t start = count_in(capture, sample_start) - offset;
        if (header == 0)
            continue;
        if (start < frame)
            meta.fail("its captures are not in the order of core:sample_start");
        if (start - frame > (end - byte) / frame_bytes ||
            header > end - byte - (start - frame) * frame_bytes)
            data.fail("it ends before the capture at sample {}", start);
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

recording::uptr open_sigmf(const std::string& path, const warning_sink& warn)
{
    const bool is_archive = is_sigmf_archive(path);
    const input_file meta(is_archive ? path : sigmf_paths::of(path).metadata, warn);
    const auto [name, text] =
        is_archive ? archived_metadata(meta)
                   : std::pair(path, meta.read_at(0, meta.size().value_or(0)));
    json tree = parse_metadata(text, meta);
    const json& global = tree["global"];
    const json type = global.value("core:datatype", json());
    const auto format =
        sample_format::named(type.is_string() ? type.get<std::string>() : "");
    if (!format)
        meta.fail("core:datatype is {}, which is not one of SigMF's, such as cf32_le or "
                  "ri16_be",
                  type.dump());
    const auto channels = global.value("core:num_channels", std::uint64_t{ 1 });
    if (channels < 1 || channels > max_file_channels)
        meta.fail("core:num_channels is {}, but must be from 1 to {}",
                  channels,
                  max_file_channels);
    const double rate = global.value("core:sample_rate", 0.0);
    if (rate < 0)
        meta.fail("core:sample_rate is {}, but must be positive", rate);

    std::filesystem::path samples = sigmf_paths::of(name).data;
    if (const json dataset = global.value("core:dataset", json()); dataset.is_string())
        samples.replace_filename(
            std::filesystem::path(dataset.get<std::string>()).filename());
    std::error_code absent;
    if (!is_archive && !is_regular_file(samples, absent))
        meta.fail("its samples are missing: there is no file {}", samples.string());
    for (const json& extension : global.value("core:extensions", json::array()))
        if (extension.is_object() && extension.value("optional", json()) == false &&
            extension.value("name", json()) != "gpudsp")
            meta.warn("it requires the extension {}, which is not known here; its "
                      "samples may be misread",
                      extension.value("name", json()).dump());

    input_file data(is_archive ? path : samples.string(), warn);
    if (is_archive)
        narrow_to_member(data, samples);
    const auto stretches = stretches_of(tree, meta, data, channels * format->bytes());
    auto opened = open_raw(std::move(data), *format, channels, stretches);
    opened->layout.rate = rate;
    if (!is_archive)
        opened->origin.paths = { meta.name(), samples };
    opened->origin.metadata = std::move(tree);
    return opened;
}

void retune(json& metadata, double centre)
{
    move_annotations(metadata,
                     centre - metadata["captures"][0].value("core:frequency", 0.0));
    for (json& capture : metadata["captures"])
        capture["core:frequency"] = centre;
}

json derive_sigmf(const recorder_settings& settings,
                  sample_format format,
                  std::uint64_t frames)
{
    const derivation& history = settings.history;
    json tree = new_sigmf(format.sigmf_name(), history.origin.metadata);
    json& global = tree["global"];
    const std::uint64_t step = history.decimation,
                        offset = count_in(global, "core:offset");
    if (settings.layout.rate > 0)
        global["core:sample_rate"] = settings.layout.rate;
    if (settings.layout.channels > 1 || global.contains("core:num_channels"))
        global["core:num_channels"] = settings.layout.channels;
    if (global.contains("core:offset"))
        global["core:offset"] = offset / step;
    const auto delayed = [&](std::uint64_t position) {
        return std::max(position, offset) - offset + history.delay;
    };

    json& captures = tree["captures"];
    for (json capture : std::exchange(captures, json::array())) {
        const std::uint64_t start = count_in(capture, sample_start);
        const std::uint64_t first = start <= offset ? 0 : divide_up(delayed(start), step);
        if (first >= frames && !captures.empty())
            continue;
        capture[sample_start] = offset / step + first;
        capture.erase("core:header_bytes");
        if (capture.contains("core:global_index"))
            capture["core:global_index"] = count_in(capture, "core:global_index") / step;
        add_to(capture, "core:frequency", history.shift);
        if (!captures.empty() && captures.back()[sample_start] == capture[sample_start])
            captures.erase(captures.size() - 1); // It has no sample left.
        captures.push_back(std::move(capture));
    }

    // Annotations' frequencies are absolute if the captures have one, else offsets.
    move_annotations(tree, captures[0].contains("core:frequency") ? 0 : -history.shift);
    for (json& annotation : tree["annotations"]) {
        const std::uint64_t start = count_in(annotation, sample_start);
        const std::uint64_t end = delayed(start + count_in(annotation, sample_count));
        const std::uint64_t first = std::min(delayed(start) / step, frames);
        annotation[sample_start] = offset / step + first;
        if (annotation.contains(sample_count))
            annotation[sample_count] = std::min(divide_up(end, step), frames) - first;
    }
    return tree;
}

} // namespace gr::gpudsp::io
