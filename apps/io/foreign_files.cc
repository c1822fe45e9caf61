// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
#include <boost/regex.hpp>

namespace gr::gpudsp::io {
namespace {

struct foreign_format {
    const char *kind, *extensions, *remedy;
    std::string_view magic = {};
};

constexpr const char* by_numpy = "load it in Python, and save the samples as .npy";

constexpr foreign_format foreign_formats[] = {
    { "text",
      ".csv .tsv .txt .json ",
      "load it with numpy.loadtxt, and save it as .npy" },
    { "a spreadsheet", ".xls .xlsx .ods ", by_numpy },
    { "audio or video that libsndfile does not know",
      ".aac .ac3 .m4a .mka .mkv .mov .mp4 .webm .wma .wv ",
      "ffmpeg -i FILE out.wav converts it" },
    { "a NumPy archive", ".npz ", "save one of its arrays with numpy.save" },
    { "a ZIP archive", ".zip ", "unpack it with unzip", "PK\3\4" },
    { "a tar archive",
      ".tar .tgz ",
      "unpack it with tar, or name it .sigmf if it is SigMF" },
    { "compressed by gzip", ".gz ", "gzip -dc FILE unpacks it, to a file or to -" },
    { "compressed by bzip2", ".bz2 ", "bzip2 -dc FILE unpacks it, to a file or to -" },
    { "compressed by xz",
      ".xz ",
      "xz -dc FILE unpacks it, to a file or to -",
      "\3757zXZ" },
    { "compressed by zstd",
      ".zst ",
      "zstd -dc FILE unpacks it, to a file or to -",
      "(\265/\375" },
    { "HDF5", ".h5 .hdf5 ", "load it with h5py, and save it as .npy", "\211HDF\r\n" },
    { "a MATLAB file",
      ".mat ",
      "save the one variable with writematrix or audiowrite, or as .npy",
      "MATLAB " },
    { "NI TDMS", ".tdms ", "load it with npTDMS, and save it as .npy", "TDSm" },
    { "MIDAS BLUE", ".blue ", "sigmf_convert makes SigMF of it", "BLUEEEEI" },
    { "MIDAS BLUE", "", "sigmf_convert makes SigMF of it", "BLUEIEEE" },
    { "SatDump's ZIQ", ".ziq .ziq2 ", "record it as cs16 or cf32 in SatDump", "ZIQ_" },
    { "SDRangel's .sdriq", ".sdriq ", "play it in SDRangel into a SigMF File Sink" },
    { "a packet capture or VITA 49",
      ".pcap .pcapng .vrt .vita49 ",
      "save the packets' payloads as raw samples" },
    { "an instrument's waveform",
      ".tiq .r3f .wfm .xdat ",
      "export it as raw I and Q with its maker's software" },
    { "packed 4-bit or 12-bit samples",
      ".cs4 .cu4 .cs12 .cu12 .sc12 ",
      "widen them to 16 bits, and name the file .cs16" },
};

const foreign_format* format_named(const std::string& path)
{
    const std::string extension = extension_of(path);
    for (const foreign_format& format : foreign_formats)
        if (!extension.empty() &&
            std::strstr(format.extensions, (extension + ' ').c_str()))
            return &format;
    return nullptr;
}

} // namespace

const char* foreign_kind(const std::string& path)
{
    const foreign_format* format = format_named(path);
    return format ? format->kind : nullptr;
}

void refuse_foreign(const std::string& path, std::string_view start)
{
    const foreign_format* found = format_named(path);
    for (const foreign_format& format : foreign_formats)
        if (!found && !format.magic.empty() && start.rfind(format.magic, 0) == 0)
            found = &format;
    if (found)
        throw std::runtime_error(path + ": it is " + found->kind +
                                 ", which is not read; " + found->remedy);
}

std::optional<std::string> header_kind(std::string_view start)
{
    using boost::regex;
    static const std::pair<const char*, regex> headers[] = {
        { "WAV", regex("(RIF.|RF64)....WAVE") },
        // A PMT dictionary, whose first entry is a pair that begins with a short symbol.
        { "File Meta Sink", regex(R"((?=.\x07\x02\x00).{0,142}\x02\x00\x04strt)") },
        { "AIFF", regex("FORM....AIF") },
        { ".npy", regex("\x93NUMPY") },
        { "FLAC", regex("fLaC") },
        { "Ogg", regex("OggS") },
        { "AU", regex(R"(\.snd)") },
        { "SoX", regex(R"(\.SoX)") },
    };
    for (const auto& [kind, pattern] : headers)
        if (regex_search(start.begin(), start.end(), pattern, boost::match_continuous))
            return kind;
    return {};
}

} // namespace gr::gpudsp::io
