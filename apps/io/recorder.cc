// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
#include "io/raw/raw_recorder.h"
#include <filesystem>

namespace gr::gpudsp::io {
namespace {

void refuse_overwriting(const std::string& output, const provenance& origin)
{
    namespace fs = std::filesystem;
    std::error_code absent;
    const fs::path written = output == "-" ? "/dev/stdout" : output;
    for (const std::string& input : origin.paths)
        if (fs::is_regular_file(written, absent) &&
            fs::equivalent(input == "-" ? "/dev/stdin" : input, written, absent))
            throw std::invalid_argument(fmt::format(
                "the output {} and the input {} are the same file", output, input));
}

sample_format format_of(const recorder_settings& settings)
{
    const bool is_complex = settings.layout.is_complex;
    const auto stated =
        settings.format ? settings.format : sample_format::of_path(settings.path);
    if (!stated)
        return { number_kind::floating, sizeof(float), is_complex, false };

    const char* origin = settings.format ? "--out-format" : "the output's type";
    sample_format fitting = *stated;
    fitting.is_complex = is_complex;
    const char* wanted = is_complex ? "complex" : "real";
    const auto rule =
        fmt::format("be {}, as the result is; try {}", wanted, fitting.name());
    require(stated->is_complex == is_complex, origin, stated->name(), rule);
    require(!stated->is_big_endian, origin, stated->name(), "be little-endian");
    return *stated;
}

recorder::uptr make_raw_recorder(const recorder_settings& settings,
                                 const warning_sink& warn)
{
    const std::string& path = settings.path;
    if (const char* kind = foreign_kind(path))
        throw std::invalid_argument(fmt::format("{} would hold raw samples, not {}; name "
                                                "a .wav, .sigmf-meta, .npy or .f32 file",
                                                path,
                                                kind));
    const sample_format format = format_of(settings);
    const auto named = sample_format::of_path(path);
    // Complex samples are also two real channels.
    if (named && (named->kind != format.kind || named->width != format.width))
        warn(fmt::format("{}: it will hold {}, though its name says {}",
                         path,
                         format.name(),
                         named->name()));
    return std::make_unique<raw_recorder>(path, settings, format);
}

} // namespace

recorder::uptr make_recorder(const recorder_settings& settings, const warning_sink& warn)
{
    staged_file::handle_signals();
    const provenance& origin = settings.history.origin;
    refuse_overwriting(settings.path, origin);
    switch (container_of(settings.path)) {
    case container::sound:
        return make_sound_recorder(settings, warn);
    case container::npy:
        return make_npy_recorder(settings, format_of(settings));
    case container::sigmf: {
        const sigmf_paths pair = sigmf_paths::of(settings.path);
        refuse_overwriting(pair.metadata, origin);
        refuse_overwriting(pair.data, origin);
        return make_sigmf_recorder(settings, format_of(settings));
    }
    default:
        return make_raw_recorder(settings, warn);
    }
}

} // namespace gr::gpudsp::io
