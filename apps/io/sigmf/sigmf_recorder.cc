// SPDX-License-Identifier: GPL-3.0-or-later

#include "integers.h"
#include "io/containers.h"
#include "io/raw/raw_recorder.h"

namespace gr::gpudsp::io {
namespace {

const char* const sample_start = "core:sample_start";
const char* const sample_count = "core:sample_count";

//! Carries what was said of the origin's samples over to those made from them.
class sigmf_recorder final : public raw_recorder
{
public:
    sigmf_recorder(const recorder_settings& settings, const sample_format& format)
        : raw_recorder(sigmf_paths::of(settings.path).data, settings, format),
          d_metadata(sigmf_paths::of(settings.path).metadata, settings.may_replace),
          d_history(settings.history)
    {
    }

    void finish() override
    {
        write_sigmf(d_metadata, describe()); // Neither is renamed unless both are whole.
        raw_recorder::finish();
        d_metadata.commit();
    }

private:
    json describe() const
    {
        json tree = new_sigmf(d_format.sigmf_name(), d_history.origin.metadata);
        json& global = tree["global"];
        if (d_layout.rate > 0)
            global["core:sample_rate"] = d_layout.rate;
        if (d_layout.channels > 1 || global.contains("core:num_channels"))
            global["core:num_channels"] = d_layout.channels;
        if (global.contains("core:offset"))
            global["core:offset"] = d_new_offset;
        const json captures = tree["captures"] = updated_captures(tree["captures"]);
        const bool is_tuned = captures[0].contains("core:frequency");
        for (json& annotation : tree["annotations"])
            annotate(annotation, is_tuned);
        return tree;
    }

    json updated_captures(const json& old_captures) const
    {
        json updated = json::array();
        for (json capture : old_captures) {
            const auto start = capture.value(sample_start, std::uint64_t{ 0 });
            const std::uint64_t place = start <= d_offset ? 0 : rounded_up(start);
            if (place >= d_frames && !updated.empty())
                continue;
            capture[sample_start] = d_new_offset + place;
            capture.erase("core:header_bytes");
            if (capture.contains("core:global_index"))
                capture["core:global_index"] =
                    capture["core:global_index"].get<std::uint64_t>() /
                    d_history.decimation;
            add_to(capture, "core:frequency", d_history.shift);
            if (!updated.empty() && updated.back()[sample_start] == capture[sample_start])
                updated.erase(updated.size() - 1); // It has no sample left.
            updated.push_back(std::move(capture));
        }
        return updated;
    }

    //! Its frequencies are absolute if the captures have one, else offsets from the
    //! centre.
    void annotate(json& annotation, bool is_absolute) const
    {
        const auto start = annotation.value(sample_start, std::uint64_t{ 0 });
        const std::uint64_t first =
            std::min(delayed(start) / d_history.decimation, d_frames);
        annotation[sample_start] = d_new_offset + first;
        if (annotation.contains(sample_count)) {
            const auto end = start + annotation[sample_count].get<std::uint64_t>();
            annotation[sample_count] = std::min(rounded_up(end), d_frames) - first;
        }
        if (!is_absolute)
            for (const char* edge : { "core:freq_lower_edge", "core:freq_upper_edge" })
                add_to(annotation, edge, -d_history.shift);
    }

    static void add_to(json& object, const char* key, double change)
    {
        if (object.contains(key) && change != 0)
            object[key] = object[key].get<double>() + change;
    }

    std::uint64_t delayed(std::uint64_t position) const
    {
        return std::max(position, d_offset) - d_offset + d_history.delay;
    }

    std::uint64_t rounded_up(std::uint64_t position) const
    {
        return divide_up(delayed(position), d_history.decimation);
    }

    staged_file d_metadata;
    const derivation d_history;
    const std::uint64_t d_offset = sigmf_first_position(d_history.origin.metadata);
    const std::uint64_t d_new_offset = d_offset / d_history.decimation;
};

} // namespace

recorder::uptr make_sigmf_recorder(const recorder_settings& settings,
                                   sample_format format)
{
    return std::make_unique<sigmf_recorder>(settings, format);
}

} // namespace gr::gpudsp::io
