// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/recording.h"
#include "arguments.h"
#include "io/foreign_files.h"
#include "io/npy/npy_recording.h"
#include "io/raw/raw_recording.h"
#include "io/sigmf/sigmf_recording.h"
#include "io/sound/sound_file.h"

namespace gr::gpudsp::io {
namespace {

std::unique_ptr<recording>
open_raw(const std::string& path, const recording_hints& hints, const warning_sink& warn)
{
    auto file = std::make_unique<input_file>(path);
    const auto format = hints.format ? hints.format : sample_format::of_path(path);
    if (const auto kind = foreign_kind(path))
        file->fail("its name says that it is " + *kind +
                   "; convert it to WAV, SigMF, .npy or raw samples");
    if (!format)
        throw std::invalid_argument(file->name() +
                                    " does not say what its samples are; give --format");
    return std::make_unique<raw_recording>(std::move(file),
                                           *format,
                                           std::max(hints.channels, 1),
                                           std::vector<raw_recording::stretch>(),
                                           warn);
}

} // namespace

std::string
leftover_warning(const std::string& name, std::uint64_t bytes, const std::string& unit)
{
    return bytes == 1
               ? fmt::format(
                     "{}: the last byte makes no whole {}, and is left out", name, unit)
               : fmt::format("{}: the last {} bytes make no whole {}, and are left out",
                             name,
                             bytes,
                             unit);
}

container container_of(const std::string& path)
{
    const std::string extension = extension_of(path);
    if (extension == ".npy")
        return container::npy;
    if (extension.rfind(".sigmf", 0) == 0)
        return container::sigmf;
    return sound_format_of(extension) != 0 ? container::sound : container::raw;
}

std::unique_ptr<recording> open_recording(const std::string& path,
                                          const recording_hints& hints,
                                          const warning_sink& warn)
{
    refuse_matlab_file(path);
    const container kind = container_of(path);
    if (kind != container::raw && hints.format)
        throw std::invalid_argument("--format is for raw samples, but " + path +
                                    " states its own");

    auto opened = kind == container::npy     ? open_npy(path, warn)
                  : kind == container::sigmf ? open_sigmf(path, warn)
                  : kind == container::sound ? open_sound(path, warn)
                                             : open_raw(path, hints, warn);
    require(hints.channels == 0 || hints.channels == opened->layout.channels,
            "--channels",
            hints.channels,
            fmt::format("be {}, as {} states", opened->layout.channels, path));
    opened->origin.paths.push_back(path);
    return opened;
}

} // namespace gr::gpudsp::io
