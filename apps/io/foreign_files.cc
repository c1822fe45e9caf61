// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/foreign_files.h"
#include "io/input_file.h"
#include "io/sample_format.h"
#include <vector>

namespace gr::gpudsp::io {

std::optional<std::string> foreign_kind(const std::string& path)
{
    static const std::vector<std::pair<std::string, std::string>> kinds{
        { "text", ".csv .tsv .txt .json " },
        { "a spreadsheet", ".xls .xlsx .ods " },
        { "audio or video that libsndfile does not know",
          ".aac .ac3 .m4a .mka .mkv .mov .mp4 .webm .wma .wv " },
        { "an archive", ".npz .h5 .hdf5 .zip .tar .gz .bz2 .xz .zst " }
    };
    const std::string extension = extension_of(path);
    for (const auto& [kind, extensions] : kinds)
        if (!extension.empty() && extensions.find(extension + ' ') != std::string::npos)
            return kind;
    return {};
}

std::optional<std::string> header_kind(std::string_view start)
{
    const auto has = [&](std::size_t at, std::string_view mark) {
        return start.size() >= at && start.substr(at, mark.size()) == mark;
    };
    if ((has(0, "RIF") || has(0, "RF64")) && has(8, "WAVE"))
        return "WAV";
    if (has(0, "FORM") && has(8, "AIF"))
        return "AIFF";
    for (const auto& [mark, kind] : { std::pair("\x93NUMPY", ".npy"),
                                      std::pair("fLaC", "FLAC"),
                                      std::pair("OggS", "Ogg"),
                                      std::pair(".snd", "AU"),
                                      std::pair(".SoX", "SoX") })
        if (has(0, mark))
            return kind;
    return {};
}

void refuse_matlab_file(const std::string& path)
{
    if (extension_of(path) != ".mat")
        return;
    input_file file(path);
    std::string start(512, '\0');
    file.read(start.data(), start.size());
    if (start.find("samplerate") == std::string::npos ||
        start.find("wavedata") == std::string::npos)
        file.fail("MATLAB's own files are not read; save the one variable with "
                  "writematrix or audiowrite, or as .npy");
}

} // namespace gr::gpudsp::io
