// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/log_file.h"
#include "log/output_file.h"
#include "log/sigmf_writer.h"
#include "runtime/dicts.h"
#include <algorithm>
#include <filesystem>
#include <fstream>

namespace gr::gpudsp {
namespace {

namespace fs = std::filesystem;

/*!
 * Records as SigMF annotations. Those must be in the order of their samples, which is not
 * the order in which bursts end, so the file is replaced as a whole. Each save reads it
 * again under a lock, which keeps what other writers have added.
 */
class sigmf_log final : public log_file
{
public:
    sigmf_log(const std::string& path, log_mode mode, double samp_rate)
        : d_path(fs::absolute(path)), d_rate(samp_rate)
    {
        update_file(mode);
    }

    void write(const pmt::pmt_t& message, std::size_t& written) override
    {
        const pmt::pmt_t span = runtime::field(message, "sample_span");
        const auto in_span = [&](const char* key) {
            return runtime::number(runtime::field(span, key)).value_or(0);
        };
        record place;
        place["core:sample_start"] =
            static_cast<std::uint64_t>(std::max(in_span("start"), 0.0));
        if (in_span("count") > 0)
            place["core:sample_count"] = static_cast<std::uint64_t>(in_span("count"));
        note_rate(in_span("rate"));
        const auto count = runtime::number(runtime::field(message, "sample_count")),
                   duration = runtime::number(runtime::field(message, "duration"));
        if (count && duration > 0)
            note_rate(*count / *duration);

        for (const auto records = count_records(message); written < records; ++written)
            d_unsaved.push_back(annotation_of(record_of(message, written), place));
    }

    void save(bool now) override
    {
        using namespace std::chrono;
        const auto began = steady_clock::now();
        if (d_unsaved.empty() || (!now && began < d_next_save))
            return;
        d_next_save = began + 1s;
        update_file(log_mode::append);
        d_unsaved.clear();
        d_next_save += 10 * (steady_clock::now() - began); // A long file less often.
    }

    std::size_t unsaved() const override { return d_unsaved.size(); }

private:
    // A rate of 1 is the blocks' default, for an unknown one. 15 digits undo a division.
    void note_rate(double rate)
    {
        if (d_rate == 0 && rate > 0 && rate != 1 && std::isfinite(rate))
            d_rate = record::parse(fmt::format("{:.15g}", rate)).get<double>();
    }

    static std::string annotation_of(const record& entry, record annotation)
    {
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
        return json_line(annotation);
    }

    record read_file() const
    {
        record metadata = record::parse(std::ifstream(d_path), nullptr, false);
        const auto is_object = [](const record& value) { return value.is_object(); };
        const auto is_list = [&](const record& list) {
            return (list.is_null() || list.is_array()) &&
                   std::all_of(list.begin(), list.end(), is_object);
        };
        if (!metadata.is_object() || !metadata["global"].is_object() ||
            !is_list(metadata["annotations"]))
            refuse("path", '"' + d_path + '"', "hold SigMF metadata to append to");
        return metadata;
    }

    void describe(record& global) const
    {
        if (d_is_new && d_rate > 0)
            global["core:sample_rate"] = d_rate;
        // A File Sink may create the dataset after the log.
        if (d_is_new && fs::exists(fs::path(d_path).replace_extension(".sigmf-data")))
            global.erase("core:metadata_only");
        else if (d_is_new)
            global["core:metadata_only"] = true;

        record& extensions = global["core:extensions"];
        const auto is_ours = [](const record& entry) {
            return entry.is_object() && entry.value("name", record()) == "gpudsp";
        };
        if (extensions.is_object()) // The form before SigMF 1.0.
            extensions["gpudsp"] = "optional";
        else if (std::none_of(extensions.begin(), extensions.end(), is_ours))
            extensions.push_back(
                { { "name", "gpudsp" }, { "version", "1.0.0" }, { "optional", true } });
    }

    void update_file(log_mode mode)
    {
        output_file file(d_path, mode == log_mode::create);
        const std::lock_guard lock(file);
        const bool is_new = mode == log_mode::overwrite || file.size() == 0;
        d_is_new = d_is_new || is_new;
        record metadata = is_new ? io::new_sigmf("cf32_le") : read_file();
        describe(metadata["global"]);

        const std::uint64_t first_position = io::sigmf_first_position(metadata);
        for (const std::string& text : d_unsaved) {
            record annotation = record::parse(text);
            if (record& start = annotation["core:sample_start"];
                start.is_number_integer())
                start = start.get<std::uint64_t>() + first_position;
            metadata["annotations"].push_back(std::move(annotation));
        }
        io::staged_file draft(d_path, true);
        io::write_sigmf(draft, std::move(metadata));
        draft.commit();
    }

    const std::string d_path;
    double d_rate;         //!< 0 while unknown.
    bool d_is_new = false; //!< If not, the file's description of its samples is kept.
    std::vector<std::string> d_unsaved; //!< As text, which takes a quarter of the memory.
    std::chrono::steady_clock::time_point d_next_save;
};

} // namespace

std::unique_ptr<log_file>
open_sigmf_log(const std::string& path, log_mode mode, double samp_rate)
{
    return std::make_unique<sigmf_log>(path, mode, samp_rate);
}

} // namespace gr::gpudsp
