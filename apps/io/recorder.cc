// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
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

sample_format format_of(const recorder_settings& settings, const warning_sink& warn)
{
    const std::string& path = settings.path;
    if (const char* kind = foreign_kind(path))
        throw std::invalid_argument(path + " would hold raw samples, not " + kind +
                                    "; name a .wav, .sigmf-meta, .npy or .f32 file");
    const auto named = sample_format::of_path(path);
    const auto stated = settings.format ? settings.format : named;
    sample_format format = stated.value_or(sample_format());
    format.is_complex = settings.layout.is_complex;
    if (!stated)
        return format;

    const char* origin = settings.format ? "--out-format" : "the output's type";
    const char* wanted = format.is_complex ? "complex" : "real";
    const auto rule =
        fmt::format("be {}, as the result is; try {}", wanted, format.name());
    require(stated->is_complex == format.is_complex, origin, stated->name(), rule);
    require(!format.is_big_endian, origin, format.name(), "be little-endian");
    const char* npy_rule = "be cf32 or cf64, as NumPy has no complex integers";
    if (format.is_complex && container_of(path) == container::npy)
        require(format.kind == number_kind::floating, origin, format.name(), npy_rule);
    // Complex samples are also two real channels.
    if (named && (named->kind != format.kind || named->width != format.width))
        warn(path + ": it will hold " + format.name() + ", though its name says " +
             named->name());
    return format;
}

//! Samples one after another: alone, behind a .npy header, or beside SigMF metadata.
class raw_recorder final : public recorder
{
public:
    raw_recorder(const recorder_settings& settings,
                 const sigmf_paths& paths,
                 sample_format format)
        : d_settings(settings), d_format(format), d_file(paths.data, settings.may_replace)
    {
        if (!paths.metadata.empty())
            d_metadata.emplace(paths.metadata, settings.may_replace);
        update_npy_header();
    }

    void reserve() override
    {
        d_file.reserve(d_layout.frames.value_or(0) * d_layout.channels *
                       d_format.bytes());
    }

    void write(const float* frames, std::size_t count) override
    {
        const std::size_t numbers = count * d_layout.frame_floats();
        const char* bytes = reinterpret_cast<const char*>(frames);
        if (!d_format.is_native()) {
            d_bytes.resize(numbers * d_format.width);
            clipped += encode(d_format, frames, numbers, d_bytes.data());
            bytes = d_bytes.data();
        }
        d_file.write({ bytes, numbers * d_format.width });
        d_frames += count;
    }

    void finish() override
    {
        update_npy_header();
        if (d_metadata) // Neither file is renamed unless both are whole.
            write_sigmf(*d_metadata, derive_sigmf(d_settings, d_format, d_frames));
        d_file.commit();
        if (d_metadata)
            d_metadata->commit();
    }

private:
    void update_npy_header()
    {
        if (container_of(d_settings.path) != container::npy)
            return;
        if (!d_file.can_seek())
            d_file.fail("a .npy file needs a disk, not a pipe");
        d_file.check(lseek(d_file.descriptor(), 0, SEEK_SET));
        const channel_axis axis = d_settings.history.origin.channels;
        d_file.write(make_npy_header(d_format, d_frames, d_layout.channels, axis));
    }

    const recorder_settings d_settings;
    const stream_layout& d_layout = d_settings.layout;
    const sample_format d_format;
    staged_file d_file;
    std::optional<staged_file> d_metadata;
    std::uint64_t d_frames = 0;
    std::string d_bytes;
};

} // namespace

recorder::uptr make_recorder(const recorder_settings& settings, const warning_sink& warn)
{
    staged_file::handle_signals();
    const container kind = container_of(settings.path);
    const auto paths = kind == container::sigmf ? sigmf_paths::of(settings.path)
                                                : sigmf_paths{ "", settings.path };
    for (const std::string& output : { settings.path, paths.metadata, paths.data })
        refuse_overwriting(output, settings.history.origin);
    if (kind == container::sound)
        return make_sound_recorder(settings, warn);
    return std::make_unique<raw_recorder>(settings, paths, format_of(settings, warn));
}

} // namespace gr::gpudsp::io
